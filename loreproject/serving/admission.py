"""What the server decides about a request before Django sees it: its lane, and whether its body may be large."""

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.db import close_old_connections
from django.http import HttpRequest, parse_cookie

from access.authentication import grant_in, scope_needed
from access.models import Scope
from agents.mcp.transport import McpApi, only_reads
from loreproject.serving.lanes import Lane
from web.routing import api_route

# Only a slow embedding endpoint keeps this many readers busy. Writers take turns anyway.
READING = Lane("reading", 12, kept_threads=1)
WRITING = Lane("writing", 4)
CONSOLE = Lane("console", 4)

API_UPLOADS = ("/api/backup",)


def lane_for(method: str, path: str, small_body: bytes | None) -> Lane:
    """What needs only the read scope never waits for the library's lock."""
    if not path.startswith("/api/"):
        return CONSOLE
    view = getattr(route.func, "view_class", None) if (route := api_route(path)) else None
    if view is McpApi:
        return READING if small_body is not None and only_reads(small_body) else WRITING
    return READING if view is None or scope_needed(view, method) == Scope.READ else WRITING


def is_upload(path: str, headers: dict[str, str]) -> bool:
    if path.startswith("/api/"):
        return path in API_UPLOADS
    return headers.get("CONTENT_TYPE", "").lower().startswith("multipart/form-data")


def may_upload(path: str, headers: dict[str, str]) -> bool:
    """It only saves the disk from strangers. The view checks the caller as it always does."""
    close_old_connections()
    if path.startswith("/api/"):
        grant = grant_in(headers.get("AUTHORIZATION", ""))
        return bool(grant and grant.allows(Scope.ADMIN))
    request = HttpRequest()
    request.session = SessionStore(parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME))
    return bool(get_user(request).is_staff)
