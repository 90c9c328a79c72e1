from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularJSONAPIView

from loreproject import health, pages

api: list[URLPattern | URLResolver] = [
    path("", include("plugins.api")),  # first, since every prompt comes this way
    path("", include("recall.api")),
    path("", include("memories.api")),
    path("", include("analytics.api")),
    path("", include("settings_app.api")),
    path("health", health.HealthApi.as_view()),
    path("schema", SpectacularJSONAPIView.as_view()),
]

urlpatterns = [path("api/", include(api)), path("", pages.welcome)]

handler404 = "wire.replies.unknown_route"
handler500 = "wire.replies.server_error"
