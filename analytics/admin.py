from django.contrib import admin

from analytics.models import LoggedRecall, ShownLine
from web.admin import ReadOnlyAdmin


@admin.register(LoggedRecall)
class LoggedRecallAdmin(ReadOnlyAdmin):
    list_display = ("created_at", "client_type", "phase", "outcome", "session_id", "duration_ms")
    list_filter = ("outcome", "phase")
    search_fields = ("session_id__exact",)
    ordering = ("-created_at",)


@admin.register(ShownLine)
class ShownLineAdmin(ReadOnlyAdmin):
    list_display = ("created_at", "client_type", "uri", "score", "used_at")
