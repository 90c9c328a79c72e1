"""Every page is for staff, unless its view says that no sign-in is required."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import reswap, retarget

from web.forms import is_htmx


class StaffOnlyMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_: Any) -> HttpResponse | None:
        # Django REST framework's views opt out this way, and ask for a token instead.
        if not getattr(view, "login_required", True) or getattr(request.user, "is_staff", False):
            return None
        if is_htmx(request):  # leaving the page would lose what is typed on it
            return reswap(retarget(render(request, "access/signed_out.html", status=401), "#banner"), "innerHTML")
        return redirect_to_login(request.get_full_path())

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if not request.path.startswith("/api/"):
            add_never_cache_headers(response)
        return response
