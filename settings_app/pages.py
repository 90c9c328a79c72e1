from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django_htmx.http import reswap, retarget, trigger_client_event

from access.staff import owners_only
from settings_app.declarations import SECTIONS, Section, Values
from settings_app.forms import SectionForm
from settings_app.services import change_settings, current_settings, patched_settings, try_connection
from web.forms import refusals_on, refuse_stale_fields
from web.outcomes import saved


@owners_only
def settings_page(request: HttpRequest) -> HttpResponse:
    values = current_settings()
    sections = sorted(SECTIONS.values(), key=lambda section: section.order)
    return render(
        request, "settings_app/settings.html", {"forms": [SectionForm(section, values) for section in sections]}
    )


@owners_only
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
    elif form.is_valid() and "test" not in request.POST:
        feedback["stale"] = refuse_stale_fields(form)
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
                after = SectionForm(form.section, change_settings(patch, reset))
                if reset:  # a key goes with its endpoint
                    reset = [*reset, *values.stored.keys() - after.values.stored.keys()]
                return trigger_client_event(_saved(request, after, reset, warned=bool(warning)), "settings-saved")
    return render(request, "settings_app/feedback.html", feedback)


def _effects(section: Section, before: Values, after: Values) -> str:
    return "" if section.values_in(after) == section.values_in(before) else section.effects(before, after)


def _saved(request: HttpRequest, form: SectionForm, reset: list[str], *, warned: bool) -> HttpResponse:
    context = {"form": form, "saved": True, "warned": warned}
    if reset:  # only those rows are replaced, so what was typed in the others stays
        rows = [(setting, field, is_set) for setting, field, is_set in form.rows() if setting.key in reset]
        return render(request, "settings_app/feedback.html", context | {"reset_rows": rows})
    response = render(request, "settings_app/section.html", context)
    return saved(reswap(retarget(response, f"#form-{form.section.name}"), "outerHTML"))


urlpatterns = [
    path("settings", settings_page, name="settings"),
    path("panels/settings/<name>", section_panel, name="section"),
]
