"""The proposals for rules, which the Dream page shows above its own."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from access.acting import acting_person
from access.people import is_owner, is_team
from common.errors import Conflict, Invalid
from memories.diffs import GAP, Difference, differences
from memories.models import Change, Node
from memories.proposals import review
from memories.proposals.models import RuleProposal
from memories.proposals.queue import MAX_DECIDED, visible_proposals
from memories.proposals.steps import Step
from web.forms import refusals_as_messages

MAX_SHOWN = 50  # the oldest; the others follow as these are decided


@dataclass(frozen=True)
class Side:
    before: Node | None
    after: Node | None
    differences: list[Difference]

    @property
    def is_abridged(self) -> bool:
        return any(each.lines[-1:] == [GAP] for each in self.differences)


@dataclass(frozen=True)
class Card:
    proposal: RuleProposal
    sides: list[Side]
    obstacle: str = ""

    @property
    def is_own(self) -> bool:
        return self.proposal.proposer_id == acting_person()


def review_context() -> dict[str, Any]:
    """For `memories/proposals/review.html`, which a person who is alone never sees."""
    proposals = visible_proposals().select_related("proposer")
    waiting = [_waiting_card(proposal) for proposal in proposals.waiting().order_by("pk")[:MAX_SHOWN]]
    if not (waiting or is_team()):
        return {}
    decided = [Card(each, _sides(each.steps)) for each in proposals.decided().order_by("-decided_at")[:MAX_DECIDED]]
    changes = Change.objects.filter(pk__in=proposals.decided().values("change"))
    return {
        "waiting": waiting,
        "more": proposals.waiting().count() - len(waiting),
        "decided": decided,
        "change_ids": set(changes.values_list("pk", flat=True)),
        "may_decide": is_owner(),
    }


def waiting_context(request: HttpRequest) -> dict[str, Any]:
    """For the navigation. It is counted only if a template asks."""
    return {"waiting_proposals": cache(lambda: visible_proposals().waiting().count())}


@require_POST
def decide(request: HttpRequest, proposal_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        match request.POST.get("decision"):
            case "approve":
                review.approve(proposal_id)
                messages.success(
                    request, _("Approved. The rule now applies to everyone. You can undo this on the Activity page.")
                )
            case "reject":
                review.reject(proposal_id)
                messages.success(request, _("Rejected. Nothing was changed."))
            case "withdraw":
                review.withdraw(proposal_id)
                messages.success(request, _("Withdrawn. Nothing was changed."))
            case _:
                raise Invalid(_("The form is incomplete. Reload the page, and try again."))
    return redirect("dream")


def _waiting_card(proposal: RuleProposal) -> Card:
    try:
        return Card(proposal, _sides(review.steps_now(proposal)))
    except Conflict as conflict:
        return Card(proposal, _sides(proposal.steps), str(conflict))


def _sides(steps: list[Step]) -> list[Side]:
    return [Side(*step.sides, differences(*step.sides)) for step in steps]


urlpatterns = [path("proposals/<int:proposal_id>", decide, name="rule_decide")]
