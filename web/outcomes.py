"""Tells the browser whether a form was saved, so that `drafts.js` keeps its text until then."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from web.forms import is_htmx

HEADER, COOKIE = "Lore-Outcome", "lore_outcome"


def saved(response: HttpResponse) -> HttpResponse:
    """For a panel that answers a save in place. A form that leads on to another page needs no such mark."""
    response.headers[HEADER] = "saved"
    return response


def tell_outcome(request: HttpRequest, response: HttpResponse) -> None:
    if request.method != "POST" or not getattr(request.user, "is_staff", False):
        return
    leads_on = any(name in response.headers for name in ("Location", "HX-Redirect", "HX-Refresh"))
    is_saved = leads_on and not _only_warns(request)
    if not is_htmx(request):  # a page cannot read the headers of the redirect that led to it
        outcome = "saved" if is_saved else "refused"
        response.set_cookie(COOKIE, outcome, max_age=60, secure=settings.SESSION_COOKIE_SECURE, samesite="Lax")
    elif is_saved:
        saved(response)


def _only_warns(request: HttpRequest) -> bool:
    waiting = list(messages.get_messages(request))
    for message in waiting:  # reading them has used them up
        messages.add_message(request, message.level, message.message, message.extra_tags or "")
    return bool(waiting) and all(message.level != messages.SUCCESS for message in waiting)
