"""An owner's decisions, and a proposer's second thoughts. The library lock lets only one of two clicks through."""

from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from access.acting import acting_person
from access.models import Person
from access.people import require_owner
from common.errors import Conflict, NotFound
from memories.history import Author, latest_change_id, latest_revision
from memories.models import Change, Node, NodeQuerySet, Revision
from memories.proposals.models import RuleProposal, RuleProposalQuerySet
from memories.proposals.queue import drop_old_decisions, own_proposals
from memories.proposals.steps import Fields, Step
from memories.services import (
    WRITABLE,
    Draft,
    Edit,
    create_memory,
    delete_memory,
    move_memory,
    one_change,
    update_memory,
    writing,
)
from memories.splitting import SPLIT_LISTENERS
from memories.undo.services import UNDO_LISTENERS, restore_version


def steps_now(proposal: RuleProposal) -> list[Step]:
    """What approving it would do to the library as it is. Raises a conflict if it no longer fits."""
    present = Node.objects.filter(person=None).in_bulk(proposal.node_uuids, field_name="uuid")
    steps = []
    for step in proposal.steps:
        fitted = step.onto(present.get(step.node_uuid))
        is_taken = not step.before and _others(proposal).at([step.node.uri]).exists()
        has_more_below = step.leaves_its_address and _others(proposal).subtree(step.node.uri).exists()
        if not fitted or is_taken or has_more_below:
            text = _(
                "%(uri)s has changed since this was proposed, so it cannot be approved. Make the change again to "
                "propose it anew."
            )
            raise Conflict(text % {"uri": step.node.uri.quoted})
        steps.append(fitted)
    return steps


@writing()
def approve(proposal_id: int) -> None:
    """It is written as the owner, since a refusal in the proposer's name could quote their personal memories."""
    require_owner()
    proposal = _waiting(RuleProposal.objects.all(), proposal_id)
    steps, latest = steps_now(proposal), latest_change_id()
    with one_change(Change.Operation(proposal.operation)):
        node_uuids = _carry_out(steps, Author(proposal.actor, proposal.client_type, proposal.session_id))
    _tell_listeners(proposal.operation, node_uuids)
    made = Change.everyones.filter(pk__gt=latest)  # none, if the library already said so
    proposal.change, proposal.node_uuids = made.first(), node_uuids
    _settle(proposal, RuleProposal.State.APPROVED)
    made.update(person=proposal.proposer, approver=proposal.decided_by)


@writing()
def reject(proposal_id: int) -> None:
    require_owner()
    _settle(_waiting(RuleProposal.objects.all(), proposal_id), RuleProposal.State.REJECTED)


@writing()
def withdraw(proposal_id: int) -> None:
    """It goes with its text."""
    _waiting(own_proposals(), proposal_id).delete()


def _others(proposal: RuleProposal) -> NodeQuerySet:
    return Node.objects.exclude(uuid__any=proposal.node_uuids)


def _waiting(proposals: RuleProposalQuerySet, proposal_id: int) -> RuleProposal:
    if not (proposal := proposals.filter(pk=proposal_id).first()):
        raise NotFound(_("That proposal is gone. It was withdrawn, its memory was purged, or a backup was restored."))
    if proposal.state != RuleProposal.State.WAITING:
        text = _("%(owner)s has already decided on that proposal: %(state)s.")
        raise Conflict(text % {"owner": proposal.decided_by, "state": proposal.get_state_display()})
    return proposal


def _settle(proposal: RuleProposal, state: RuleProposal.State) -> None:
    proposal.state, proposal.decided_at = state, timezone.now()
    proposal.decided_by = Person.objects.get(pk=acting_person()).name
    proposal.save()
    drop_old_decisions(proposal.proposer_id)


def _carry_out(steps: Sequence[Step], author: Author) -> list[UUID]:
    """Returns each step's memory. What frees an address or a capped place goes before what may need it."""
    for step in steps:
        _move(step, author)
    for step in steps:  # a memory that has gone with its parent needs no more
        if not step.after and (node := Node.objects.filter(uuid=step.node_uuid).addresses().first()):
            delete_memory(node.uri, author)
    for step in sorted(steps, key=lambda step: step.node.priority):
        if step.before and step.after:
            update_memory(step.node_uuid, Edit(**_writable(step)), author)
    return [step.node_uuid if step.before else _add(step, author) for step in steps]


def _move(step: Step, author: Author) -> None:
    node, (_old, wanted) = Node.objects.filter(uuid=step.node_uuid).addresses().first(), step.sides
    if node and wanted and node.uri != wanted.uri:
        move_memory(node.uri, wanted.uri, author)


def _add(step: Step, author: Author) -> UUID:
    if not Revision.objects.filter(node_uuid=step.node_uuid).exists():
        return create_memory(Draft(step.node.uri.parent, step.node.uri.title, **_writable(step)), author).node.uuid
    restore_version(step.node_uuid, latest_revision(step.node_uuid).version, author)
    _move(step, author)
    return update_memory(step.node_uuid, Edit(**_writable(step)), author).node.uuid


def _writable(step: Step) -> Fields:
    return {name: value for name, value in (step.after or {}).items() if name in WRITABLE}


def _tell_listeners(operation: str, node_uuids: Sequence[UUID]) -> None:
    """What they did when it was proposed was rolled back with it."""
    if operation == Change.Operation.SPLIT:
        family = list(Node.objects.filter(uuid__any=node_uuids).order_by("path"))
        for on_split in SPLIT_LISTENERS:
            on_split(family)
    elif operation == Change.Operation.UNDO:
        for on_undo in UNDO_LISTENERS:
            on_undo(node_uuids)
