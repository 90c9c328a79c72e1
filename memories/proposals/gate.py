"""The gate that every write passes, in `memories.services.writing`.

It knows no service. It lets the whole action run, so that an invalid one is refused as ever, and then compares the
rules with what they were. If one differs, the action is rolled back, and what it did is kept as a proposal.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from access.acting import NOBODY, acting_person
from common.errors import Forbidden, Proposed
from memories.history import latest_change_id
from memories.models import Change, Node, Revision
from memories.proposals.queue import file_proposal
from memories.proposals.rules import needs_approval, rules
from memories.proposals.steps import Fields, Step, fields_of
from memories.uris import Uri

MAX_STEPS = 50  # as many diffs as an owner can be asked to read

_is_past: ContextVar[bool] = ContextVar("is_past_the_gate", default=False)


@dataclass
class Watch:
    """Its caller raises `proposed` after the commit, which keeps the proposal."""

    proposed: Proposed | None = None


@contextmanager
def past_the_gate() -> Iterator[None]:
    """For the parts of an action that is judged as a whole, and for a trial, which is rolled back anyway."""
    before = _is_past.set(True)
    try:
        yield
    finally:
        _is_past.reset(before)


@contextmanager
def watching_rules() -> Iterator[Watch]:
    """Needs a transaction with the library lock, under which every new change is the caller's."""
    watch = Watch()
    if _is_past.get() or not needs_approval():
        with past_the_gate():
            yield watch
        return

    before, latest = _rule_versions(), latest_change_id()
    with past_the_gate(), transaction.atomic():
        yield watch
        if transaction.get_rollback() or not (changed := before ^ _rule_versions()):
            return
        rule = min(uri for _uuid, _version, uri in changed)
        changes = list(Change.everyones.filter(pk__gt=latest).order_by("pk"))
        touched = set(Revision.everyones.filter(change__id__gt=latest).values_list("node_uuid", flat=True))
        # A purge leaves no revision, and a sync leaves few: the history does not say what either did.
        is_recorded = all(node_uuid in touched for node_uuid, _version, _uri in changed)
        _check_can_wait(rule, changes if is_recorded else [], len(touched))
        after = _states(touched)
        transaction.set_rollback(True)

    steps = _steps(_states(touched), after, rule)
    file_proposal(steps, changes[-1])
    text = _(
        "Not saved yet. This changes %(uri)s, a rule for everyone on this server, so it waits as a proposal until an "
        "owner approves it in the console, under Upkeep, Dream. Do not send it again, and tell the user that it waits."
    )
    watch.proposed = Proposed(text % {"uri": rule.quoted})


def _rule_versions() -> set[tuple[UUID, int, Uri]]:
    return {(node.uuid, node.version, node.uri) for node in rules().only("uuid", "version", "domain", "path")}


def _states(node_uuids: set[UUID]) -> dict[UUID, Fields]:
    return {node.uuid: fields_of(node) for node in Node.everyones.filter(uuid__any=list(node_uuids))}


def _check_can_wait(rule: Uri, changes: Sequence[Change], count: int) -> None:
    if any(change.operation == Change.Operation.SYNC for change in changes):
        text = _(
            "The sync would move or remove %(uri)s, a rule for everyone on this server, so it stopped there. "
            "Have an owner move that memory elsewhere or give it another priority, and sync again."
        )
    elif not changes or acting_person() == NOBODY:
        text = _("%(uri)s is a rule for everyone on this server, so nothing was changed. Ask an owner to do this.")
    elif count > MAX_STEPS:
        text = _(
            "This changes %(uri)s, a rule for everyone on this server, and is too large for a proposal, which holds "
            "up to %(limit)s memories. Nothing was changed. Ask an owner to do it, or change that rule by itself first."
        )
    else:
        return
    raise Forbidden(text % {"uri": rule.quoted, "limit": MAX_STEPS})


def _steps(before: dict[UUID, Fields], after: dict[UUID, Fields], rule: Uri) -> list[Step]:
    """Parents come before their children."""
    steps = [Step(node_uuid, before.get(node_uuid), after.get(node_uuid)) for node_uuid in before | after]
    if any(side and side.uri.is_personal for step in steps for side in step.sides):
        text = _(
            "This changes %(uri)s, a rule for everyone on this server, together with a personal memory, which no owner "
            "may see. Nothing was changed. Change each by itself: to move a memory, give it priority 2 first."
        )
        raise Forbidden(text % {"uri": rule.quoted})
    return sorted(steps, key=lambda step: step.node.uri)
