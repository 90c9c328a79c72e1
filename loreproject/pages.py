from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from loreproject.health import check_health


@require_safe
def welcome(request: HttpRequest) -> HttpResponse:
    """For someone who opens the server's address. It needs no token, so it shows only what bare health does."""
    template = "loreproject/health.html" if request.htmx else "loreproject/welcome.html"  # type: ignore[attr-defined]
    return render(request, template, {"health": check_health()})
