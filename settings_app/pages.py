from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django_htmx.http import reswap, retarget, trigger_client_event

from common.digests import digest
from settings_app.declarations import SECTIONS, Section, Values
from settings_app.forms import SectionForm
from settings_app.services import change_settings, current_settings, patched_settings, try_connection
from web.forms import refusals_on


def settings_page(request: HttpRequest) -> HttpResponse:
    values = current_settings()
    sections = sorted(SECTIONS.values(), key=lambda section: section.order)
    return render(
        request, "settings_app/settings.html", {"forms": [SectionForm(section, values) for section in sections]}
    )


def section_panel(request: HttpRequest, name: str) -> HttpResponse:
    """The form, or on a POST its feedback alone, so that what was typed stays where it is, secrets too."""
    if name not in SECTIONS:
        raise Http404
    values = current_settings()
    form = SectionForm(SECTIONS[name], values, request.POST or None)
    if not form.is_bound:
        return render(request, "settings_app/section.html", {"form": form})
    feedback: dict[str, Any] = {"form": form}
    if reset := request.POST.getlist("reset") or request.GET.getlist("reset"):
        form.errors.clear()  # a reset applies nothing that was typed
    if form.is_valid():
        with refusals_on(form):
            patch = {} if reset else form.patch()
            wanted = patched_settings(values, patch, reset)
            warning = form.section.warn(values, wanted)
            if "test" in request.POST:
                feedback["tested"] = try_connection(name, patch)
            elif warning and "confirmed" not in request.POST:
                feedback |= {"warning": warning, "reset": reset}
            elif unseen := _unseen_effects(form.section, values, wanted, request.POST.get("seen")):
                feedback |= unseen | {"reset": reset}
            else:
                return _saved(request, SectionForm(form.section, change_settings(patch, reset)))
    return render(request, "settings_app/feedback.html", feedback)


def _unseen_effects(section: Section, before: Values, after: Values, seen: str | None) -> dict[str, Any]:
    """A confirmation holds only for the values whose effects were shown, whatever has been typed since."""
    wanted = section.values_in(after)
    seal = digest(wanted)
    effects = "" if seen == seal or wanted == section.values_in(before) else section.effects(before, after)
    return {"effects": effects, "seal": seal} if effects else {}


def _saved(request: HttpRequest, form: SectionForm) -> HttpResponse:
    response = render(request, "settings_app/section.html", {"form": form, "saved": True})
    return trigger_client_event(reswap(retarget(response, f"#form-{form.section.name}"), "outerHTML"), "settings-saved")


urlpatterns = [
    path("settings", settings_page, name="settings"),
    path("panels/settings/<name>", section_panel, name="section"),
]
