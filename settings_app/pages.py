from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django_htmx.http import reswap, retarget, trigger_client_event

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
            warning, seal = form.section.warn(values, wanted), form.section.seal(wanted)
            if "test" in request.POST:
                feedback["tested"] = try_connection(name, patch)
            elif warning and request.POST.get("confirmed") != seal:
                feedback |= {"warning": warning, "seal": seal, "reset": reset}
            elif request.POST.get("seen") != seal and (effects := _effects(form.section, values, wanted)):
                feedback |= {"effects": effects, "seal": seal, "reset": reset}
            else:
                return _saved(request, SectionForm(form.section, change_settings(patch, reset)), warned=bool(warning))
    return render(request, "settings_app/feedback.html", feedback)


def _effects(section: Section, before: Values, after: Values) -> str:
    return "" if section.values_in(after) == section.values_in(before) else section.effects(before, after)


def _saved(request: HttpRequest, form: SectionForm, *, warned: bool) -> HttpResponse:
    response = render(request, "settings_app/section.html", {"form": form, "saved": True, "warned": warned})
    return trigger_client_event(reswap(retarget(response, f"#form-{form.section.name}"), "outerHTML"), "settings-saved")


urlpatterns = [
    path("settings", settings_page, name="settings"),
    path("panels/settings/<name>", section_panel, name="section"),
]
