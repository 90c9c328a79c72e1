"""The Dream page: proposals to review, and the runs that made them."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from common.errors import Invalid
from common.jobs import Cue, announce
from memories.forms import author_of
from memories.index.node_status import wait_until_embedded
from memories.proposals.pages import review_context
from providers.llm.settings import is_configured
from settings_app.services import current_settings
from upkeep.dream import review
from upkeep.dream.cards import Card
from upkeep.dream.models import Proposal, Run
from upkeep.dream.runs import request_run, unfinished_run
from upkeep.dream.settings import CALLS_PER_RUN, ENABLED
from web.forms import refusals_as_messages

RUNS_PER_PAGE = 10


def dream(request: HttpRequest) -> HttpResponse:
    review.mark_outdated()
    values = current_settings()
    runs = Run.objects.exclude(ending="").order_by("-created_at")
    proposals = Prefetch("proposals", Proposal.objects.with_sources())
    page = Paginator(runs.prefetch_related(proposals), RUNS_PER_PAGE).get_page(request.GET.get("page"))
    latest = runs.first()
    context = {
        "configured": is_configured(values),
        "daily": values[ENABLED],
        "cap": values[CALLS_PER_RUN],
        "latest": latest,
        "errors": _errors_of(latest) if latest else [],
        "pending": [Card(proposal) for proposal in Proposal.objects.pending().with_sources()],
        "rules": review_context(),
        "page": page,
        "runs": [_run_row(run) for run in page],
    }
    return render(request, "upkeep/dream/dream.html", context | _progress())


def progress(request: HttpRequest) -> HttpResponse:
    context = _progress()
    return (
        render(request, "upkeep/dream/progress.html", context) if any(context.values()) else HttpResponseClientRefresh()
    )


@require_POST
def run_now(request: HttpRequest) -> HttpResponse:
    with refusals_as_messages(request):
        request_run()
    return redirect("dream")


@require_POST
def decide(request: HttpRequest, proposal_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        match decision := request.POST.get("decision"):
            case "approve" | "approve_anyway":
                first, *_children = review.approve(
                    proposal_id, author_of(request), despite_warnings=decision == "approve_anyway"
                )
                messages.success(request, _("Saved %(uri)s.") % {"uri": first.uri})
                wait_until_embedded(first)
            case "reject":
                review.reject(proposal_id)
                messages.success(request, _("Rejected. It is not proposed again unless the text changes."))
            case "try":
                review.try_again(proposal_id)
            case _:
                raise Invalid(_("The form is incomplete. Reload the page, and try again."))
    return redirect("dream")


def _progress() -> dict[str, Any]:
    running, untried = unfinished_run(), Proposal.objects.pending().filter(effect__isnull=True).exists()
    if running or untried:
        announce(Cue.DREAM_WANTED)
    return {"running": running, "untried": untried}


def _errors_of(run: Run) -> list[str]:
    """They are kept with the last proposal, which a purge deletes: an endpoint's error may quote the memory."""
    last = run.proposals.order_by("pk").last() if run.ending == Run.Ending.MODEL_FAILED else None
    return Card(last).errors if last else []


def _run_row(run: Run) -> dict[str, Any]:
    cards = [Card(proposal) for proposal in run.proposals.all()]
    in_force = any(card.proposal.state == Proposal.State.APPLIED and not card.is_undone for card in cards)
    answered, errors = [card for card in cards if not card.errors], [text for card in cards for text in card.errors]
    return {"run": run, "cards": answered, "errors": errors, "can_undo": in_force}


urlpatterns = [
    path("dream", dream, name="dream"),
    path("dream/progress", progress, name="dream_progress"),
    path("dream/run", run_now, name="dream_run"),
    path("dream/proposals/<int:proposal_id>", decide, name="dream_decide"),
]
