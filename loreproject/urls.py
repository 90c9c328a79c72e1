from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import RedirectView
from django.views.i18n import set_language
from drf_spectacular.views import SpectacularJSONAPIView

from loreproject import health

api: list[URLPattern | URLResolver] = [
    path("", include("agents.api")),  # first, since every prompt comes this way
    path("", include("recall.api")),
    path("", include("memories.api")),
    path("", include("memories.following.api")),
    path("", include("agents.enriching")),
    path("", include("analytics.api")),
    path("", include("settings_app.api")),
    path("", include("access.api")),
    path("", include("backups.api")),
    path("health", health.HealthApi.as_view()),
    path("schema", SpectacularJSONAPIView.as_view()),
]

urlpatterns = [
    path("api/", include(api)),
    path("", RedirectView.as_view(pattern_name="recall")),
    *(path("", include(f"{app}.pages")) for app in ("agents", "analytics", "backups", "recall", "settings_app")),
    path("", include("access.pages.urls")),
    path("", include("loreproject.console.setup")),
    *(path(address, RedirectView.as_view(pattern_name="findings")) for address in ("upkeep", "upkeep/")),
    *(path("upkeep/", include(f"{app}.pages")) for app in ("recall.checks", "upkeep.findings", "upkeep.dream")),
    path("upkeep/", include("memories.proposals.pages")),
    path("", include("memories.pages.urls")),
    path("", include("memories.pages.activity")),
    path("", include("memories.pages.transfer")),
    path("language", login_not_required(set_language), name="language"),
    path("admin", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/login/", login_not_required(RedirectView.as_view(pattern_name="sign_in", query_string=True))),
    path("admin/", admin.site.urls),
]

handler400 = "loreproject.console.middleware.bad_request"
handler404 = "loreproject.console.middleware.not_found"
handler500 = "loreproject.console.middleware.server_error"
