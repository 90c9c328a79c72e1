"""The Checks page, and the buttons on other pages that save a check or teach a memory."""

from collections import Counter
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from common.errors import Invalid
from common.jobs import Cue, announce
from memories.forms import author_of
from memories.index.node_status import wait_until_embedded
from memories.services import Receipt
from recall.checks.expectations import Expectation
from recall.checks.forecast import forecast
from recall.checks.models import Result, SavedCheck
from recall.checks.rerun import outdated_checks, recall_state, rerun_now
from recall.checks.selectors import addresses_of, failing_first, marks_of
from recall.checks.services import MAX_CHECKS, remove_check, save_check
from recall.checks.teaching import TEACHABLE, teach_and_check
from recall.diagnosis import Cause
from recall.runs import run_of
from settings_app.declarations import Values
from settings_app.services import current_settings
from web.forms import refusals_as_messages

CHECKS_PER_PAGE = 50
LISTED_IN_FORECAST = 20


class MemoryChoice(forms.Form):
    node_uuid = forms.UUIDField()
    should = forms.NullBooleanField()  # neither: no check


def checks(request: HttpRequest) -> HttpResponse:
    page = Paginator(failing_first(), CHECKS_PER_PAGE).get_page(request.GET.get("page"))
    addresses = addresses_of(page)
    context = {
        "page": page,
        "rows": [(check, addresses.get(check.node_uuid)) for check in page],
        "counts": dict.fromkeys(Result.values, 0) | Counter(SavedCheck.objects.values_list("result", flat=True)),
        "teachable": TEACHABLE,
        "limit": MAX_CHECKS,
    }
    return render(request, "recall/checks/checks.html", context | _progress())


def progress(request: HttpRequest) -> HttpResponse:
    """Polled while results are out of date. The page is loaded again once they are not."""
    context = _progress()
    headers = {} if context["waiting"] else {"HX-Refresh": "true"}
    return HttpResponse(render_to_string("recall/checks/progress.html", context, request), headers=headers)


@require_POST
def mark(request: HttpRequest) -> HttpResponse:
    """Say whether the run's prompt should recall a memory, or take that back."""
    run, choice = run_of(request), _choice(request)
    node_uuid, project = choice.cleaned_data["node_uuid"], run.project_at_hand()
    if (should := choice.cleaned_data["should"]) is None:
        remove_check(run.prompt, project, node_uuid)
    else:
        rerun_now([save_check(Expectation(run.prompt, project, node_uuid, should))])
    context = {"address": run.query_string, "node_uuid": node_uuid, "marks": marks_of(run.prompt, project)}
    return render(request, "recall/checks/mark.html", context)


@require_POST
def teach_memory(request: HttpRequest) -> HttpResponse:
    run, node_uuid = run_of(request), _choice(request).cleaned_data["node_uuid"]
    with refusals_as_messages(request):
        report_taught(request, *teach_and_check(run.prompt, run.project_at_hand(), node_uuid, author_of(request)))
    if asked_about := request.POST.get("memory"):
        return redirect(f"{reverse('recall')}?{urlencode(run.address | {'memory': asked_about})}")
    return redirect("checks")


def report_taught(request: HttpRequest, receipt: Receipt, check: SavedCheck) -> None:
    """An example is no promise: other memories may still fill the block."""
    wait_until_embedded(receipt.node)
    rerun_now([check])
    if check.result != Result.FAILS:
        messages.success(
            request,
            _("Taught %(uri)s this prompt. The prompt is now listed as an example on the memory's page.")
            % {"uri": receipt.node.uri},
        )
        return
    if check.cause == Cause.OUTRANKED:
        text = _(
            "%(uri)s has the example, but the check still fails, because other memories fill the recall block. Make "
            "their disclosures and glossaries more specific."
        )
    else:
        text = _("%(uri)s has the example, but the check still fails. Open it under Checks to see why.")
    messages.warning(request, text % {"uri": receipt.node.uri.quoted})


@require_POST
def remove(request: HttpRequest, check_id: int) -> HttpResponse:
    SavedCheck.objects.filter(pk=check_id).delete()
    messages.success(
        request,
        _(
            "Removed the check. If you taught the memory this prompt, the example stays until you remove it on the "
            "memory's page."
        ),
    )
    return redirect("checks")


def describe_forecast(before: Values, after: Values) -> str:
    """For the Settings page. It is empty if no check would notice the change."""
    if not SavedCheck.objects.exists():
        return ""
    found = forecast(before, after)
    if not (found.broken or found.mended or found.untried):
        return ""
    addresses = addresses_of(check for check, _judgement in (*found.broken, *found.mended))
    groups = [
        (title, len(rows), [(check, addresses.get(check.node_uuid), new) for check, new in rows[:LISTED_IN_FORECAST]])
        for title, rows in (
            (_("Checks that would start to fail"), found.broken),
            (_("Checks that would start to pass"), found.mended),
        )
        if rows
    ]
    return render_to_string("recall/checks/forecast.html", {"groups": groups, "untried": found.untried})


def _progress() -> dict[str, object]:
    state = recall_state(current_settings())
    if waiting := outdated_checks(state).count():
        announce(Cue.CHECKS_WANTED)
    return {"settled": bool(state), "waiting": waiting}


def _choice(request: HttpRequest) -> MemoryChoice:
    if not (choice := MemoryChoice(request.POST)).is_valid():
        raise Invalid(_("The request names no memory. Reload the page, and try again."))
    return choice


urlpatterns = [
    path("checks", checks, name="checks"),
    path("checks/progress", progress, name="checks_progress"),
    path("checks/mark", mark, name="check_mark"),
    path("checks/teach", teach_memory, name="check_teach"),
    path("checks/<int:check_id>/remove", remove, name="check_remove"),
]
