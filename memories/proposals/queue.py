"""Keeping proposals, and who sees which. Whatever writes here needs the library lock."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from access.acting import acting_by_token, acting_person
from access.people import is_owner
from common.digests import digest
from common.errors import Conflict
from memories.models import Change
from memories.proposals.models import RuleProposal, RuleProposalQuerySet
from memories.proposals.steps import STORED_STEPS, Step
from memories.uris import Uri

# Both are counted for each person, so that one looping agent shuts nobody else out.
MAX_WAITING = 20
MAX_DECIDED = 20


def own_proposals() -> RuleProposalQuerySet:
    return RuleProposal.objects.filter(proposer=acting_person())


def visible_proposals() -> RuleProposalQuerySet:
    return RuleProposal.objects.all() if is_owner() else own_proposals()


def own_waiting_count(uri: Uri, node_uuid: UUID | None = None) -> int:
    about = Q(uris__contains=[str(uri)]) | Q(node_uuids__overlap=[node_uuid] if node_uuid else [])
    return own_proposals().waiting().filter(about).count()


def file_proposal(steps: Sequence[Step], change: Change) -> None:
    """`change` is the one that was rolled back. A request that already waits is not filed again."""
    waiting, fingerprint = own_proposals().waiting(), digest([step.intent for step in steps])
    if waiting.filter(fingerprint=fingerprint).exists():
        return
    if waiting.count() >= MAX_WAITING:
        text = _(
            "This needs an owner's approval, and %(limit)s of your proposals already wait for one, so nothing was "
            "saved or proposed. Ask an owner to review them under Upkeep, Dream, or withdraw some there."
        )
        raise Conflict(text % {"limit": MAX_WAITING})
    RuleProposal.objects.create(
        proposer_id=acting_person(),
        actor=change.actor,
        by_token=acting_by_token(),
        client_type=change.client_type,
        session_id=change.session_id,
        operation=change.operation,
        stored_steps=STORED_STEPS.dump_python(list(steps), mode="json"),
        node_uuids=[step.node_uuid for step in steps],
        uris=sorted({str(side.uri) for step in steps for side in step.sides if side}),
        fingerprint=fingerprint,
    )


def drop_old_decisions(proposer: int) -> None:
    decided = RuleProposal.objects.decided().filter(proposer=proposer).order_by("-decided_at")
    RuleProposal.objects.filter(pk__in=decided.values("pk")[MAX_DECIDED:]).delete()


def drop_proposals_about(node_uuids: Sequence[UUID]) -> None:
    RuleProposal.objects.filter(node_uuids__overlap=list(node_uuids)).delete()
