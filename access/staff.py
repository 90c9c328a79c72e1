"""Every page is for staff, unless its view says that no sign-in is required."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.backends import BaseBackend
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.functional import SimpleLazyObject
from django_htmx.http import reswap, retarget

from access.acting import act_as
from access.handover import unclaimed_tokens
from access.models import Person
from access.people import is_owner, is_team, person_of, require_owner, stand_in
from web.forms import is_htmx

OWNERS_APPS = ("auth", "axes", "settings_app")
VISITS_STAND_IN = "visits_stand_in"


class StaffPermissions(BaseBackend):
    """Members may do in the admin what they may do in the console. Owners are superusers, of whom Django never asks."""

    def has_module_perms(self, user_obj: Any, app_label: str) -> bool:
        if app_label in OWNERS_APPS:
            raise PermissionDenied  # which overrules any permission that the account was once given
        return bool(user_obj.is_active and user_obj.is_staff)

    def has_perm(self, user_obj: Any, perm: str, obj: Any = None) -> bool:
        return self.has_module_perms(user_obj, perm.partition(".")[0])


class StaffOnlyMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_: Any) -> HttpResponse | None:
        # Django REST framework's views opt out this way, and ask for a token instead.
        if not getattr(view, "login_required", True):
            return None
        if isinstance(request.user, User) and request.user.is_staff:
            person = person_of(request.user)
            visited = stand_in() if person.is_owner and request.session.get(VISITS_STAND_IN) else None
            vars(request).update(person=person, visited=visited)
            act_as((visited or person).pk)
            return None
        if is_htmx(request):  # leaving the page would lose what is typed on it
            return reswap(retarget(render(request, "access/signed_out.html", status=401), "#banner"), "innerHTML")
        return redirect_to_login(_page_of(request))

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if not request.path.startswith("/api/"):
            add_never_cache_headers(response)
        return response


def signed_in(request: HttpRequest) -> Person:
    """The acting person too, unless this is an owner who visits the stand-in."""
    person: Person = vars(request)["person"]
    return person


def owners_only(view: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **options: Any) -> Any:
        require_owner()
        return view(request, *args, **options)

    return guarded


def people_context(request: HttpRequest) -> dict[str, Any]:
    """Looked up only by the templates that ask."""
    return {
        "is_team": SimpleLazyObject(is_team),
        "is_owner": SimpleLazyObject(is_owner),
        "unclaimed_offered_to": unclaimed_tokens().values_list("offered_to", flat=True),
    }


def _page_of(request: HttpRequest) -> str:
    """Where to go on after the sign-in. A form's text waits on the form's page, which need not be where it posts."""
    if request.method == "POST" and (referrer := request.headers.get("Referer")):
        with suppress(ValueError):
            return urlsplit(referrer)._replace(scheme="", netloc="").geturl()
    return request.get_full_path()
