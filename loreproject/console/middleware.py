"""What every console page needs around it. Requests to the API pass straight through."""

import sys
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from django.contrib import messages
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect

from common.db.disk import disk_full, is_lack_of_space
from common.errors import Busy, Proposed, Refusal
from web import replies
from web.forms import WAITS_FOR_OWNER, is_htmx
from web.outcomes import tell_outcome

# Memories are written by agents, so a page runs no script and fetches nothing that this server does not serve.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


class ConsoleMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if is_api(request):
            return self._get_response(request)
        if "%00" in request.get_full_path():
            return error_page(request, 400, _("The address holds a NUL character. Remove it, and try again."))
        zone = None
        with suppress(KeyError, ValueError, OSError):
            zone = ZoneInfo(unquote(request.COOKIES["timezone"]))  # set by the console's script
        with timezone.override(zone):
            response = self._get_response(request)
        tell_outcome(request, response)
        response.headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Proposed):
            messages.success(request, WAITS_FOR_OWNER)
            return HttpResponseClientRedirect(reverse("dream")) if is_htmx(request) else redirect("dream")
        if isinstance(error, Busy):
            return error_page(request, 503, str(error))
        if isinstance(error, Refusal):
            return error_page(request, replies.STATUS_AND_CODE[type(error)][0], str(error))
        return None


def is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def error_page(request: HttpRequest, status: int, message: str) -> HttpResponse:
    """Rendered without the request's context, which needs the database."""
    template = "loreproject/console/error_note.html" if is_htmx(request) else "loreproject/console/error.html"
    # Back leads to such a page after a delete or a purge, which did work.
    is_absent = status == 404 and request.method == "GET"
    heading = _("There is nothing here") if is_absent else _("That did not work")
    context = {"heading": heading, "message": message, "request": request, "bare": True}
    return HttpResponse(render_to_string(template, context), status=status)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return replies.unknown_route() if is_api(request) else error_page(request, 404, _("There is no such page."))


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        return error_page(request, 413, _("That is more than the 2 MB that a form may send. Go back, and shorten it."))
    return error_page(request, 400, _("The request is malformed. Check the address, and the server's name in it."))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_page(
        request, 403, _("The form has expired, or cookies are off. Go back, copy what you typed, and reload.")
    )


def server_error(request: HttpRequest) -> HttpResponse:
    if is_api(request):
        return replies.server_error()
    if is_lack_of_space(sys.exception()):
        return error_page(request, 507, str(disk_full()))
    if isinstance(error := sys.exception(), Busy):  # raised by a middleware, which `process_exception` does not see
        return error_page(request, 503, str(error))
    if isinstance(sys.exception(), replies.DATABASE_ERRORS):
        return error_page(
            request, 503, _("The database does not answer. Run `lore doctor` on the server to find out why.")
        )
    return error_page(request, 500, _("The server failed on this page. The cause is in `logs/web.log`."))
