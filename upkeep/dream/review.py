"""The decisions of those who see a proposal. Nothing else lets a proposal into the library."""

from dataclasses import replace

from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _

from access.acting import NOBODY
from access.people import require_owner, sole_person
from common.errors import Conflict, NotFound
from common.jobs import Cue, announce
from memories.history import Author
from memories.models import Node
from memories.proposals.rules import is_rule
from memories.services import writing
from upkeep.dream.changes import carry_out, outcome_of
from upkeep.dream.effects import Effect
from upkeep.dream.facts import left_out
from upkeep.dream.flaws import Flaw
from upkeep.dream.models import Proposal, Settled
from upkeep.dream.subjects import fingerprint
from upkeep.dream.successions import record_successions
from upkeep.findings.models import FindingKind


def effect_of(proposal: Proposal) -> Effect | None:
    return None if proposal.effect is None else Effect.model_validate(proposal.effect)


def flaws_of(proposal: Proposal) -> list[Flaw]:
    outcome = outcome_of(proposal)
    return [*(Flaw(*stored) for stored in proposal.flaws), *(left_out(proposal.sources, outcome) if outcome else ())]


def is_risky(proposal: Proposal) -> bool:
    effect = effect_of(proposal)
    return bool(flaws_of(proposal) or (effect and (effect.breaks or effect.unjudged)))


@writing()
def approve(proposal_id: int, author: Author, *, despite_warnings: bool = False) -> list[Node]:
    """Returns the memories that it left."""
    proposal = _undecided(proposal_id)
    if any(is_rule(source.uri, source.priority) for source in proposal.sources):
        require_owner()  # it already waits where owners look, so it is not proposed a second time
    family = carry_out(proposal, replace(author, session_id=proposal.run.session_id))  # rolled back by a refusal below
    if not (effect := effect_of(proposal)):
        raise Conflict(
            _("The effect of this proposal is still being measured, so nothing was saved. Wait for the result.")
        )
    if is_risky(proposal) and not despite_warnings:
        raise Conflict(_("This proposal comes with warnings, so nothing was saved. Read them first."))
    record_successions(proposal.action, proposal.sources[-1].node_uuid, family, effect.best_places)
    _settle(proposal, Proposal.State.APPLIED)
    # The log may go on finding fault with it, and the model would polish its own words for ever.
    for node in family:
        for kind in {proposal.finding_kind, FindingKind.DISCLOSURE} - {FindingKind.DUPLICATE}:
            Settled.objects.get_or_create({"person_id": node.person_id}, pk=fingerprint(kind, [node]))
    return family


@writing()
def reject(proposal_id: int) -> None:
    _settle(_undecided(proposal_id), Proposal.State.REJECTED)


def try_again(proposal_id: int) -> None:
    """The worker then measures its effect on the library and the checks as they are now."""
    Proposal.objects.pending().filter(pk=_undecided(proposal_id).pk).update(effect=None)
    announce(Cue.DREAM_WANTED)


def mark_outdated() -> None:
    first, second = (
        Exists(Node.everyones.filter(uuid=OuterRef(f"{name}__node_uuid"), version=OuterRef(f"{name}__version")))
        for name in ("first", "second")
    )
    pending = Proposal.everyones.pending()
    changed = [*pending.filter(~first), *pending.filter(~Q(second=None), ~second)]
    pending.filter(pk__in=[proposal.pk for proposal in changed]).update(state=Proposal.State.OUTDATED)
    if sole_person() == NOBODY:  # measured while there was one person, on their personal memories too
        pending.filter(person=None, effect__isnull=False).exclude(effect__contains={"shared_only": True}).update(
            effect=None
        )


def _undecided(proposal_id: int) -> Proposal:
    if not (proposal := Proposal.objects.with_sources().filter(pk=proposal_id).first()):
        raise NotFound(_("There is no such proposal. Its memory may have been purged, or a backup restored."))
    if proposal.state not in (Proposal.State.PENDING, Proposal.State.OUTDATED):
        raise Conflict(
            _("That proposal no longer waits for a decision. The list of runs below says what became of it.")
        )
    return proposal


def _settle(proposal: Proposal, state: Proposal.State) -> None:
    Proposal.objects.filter(pk=proposal.pk).update(state=state)
    Settled.objects.get_or_create({"person_id": proposal.first.person_id}, pk=proposal.fingerprint)
