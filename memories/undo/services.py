"""Taking changes back, and restoring versions. Each is itself a change in the history, so it can be undone too."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import datetime
from hashlib import md5
from uuid import UUID

from django.db.models import Min, QuerySet, TextField
from django.db.models.functions import MD5, Cast
from django.utils import timezone
from django.utils.translation import gettext as _

from common.errors import Conflict, NotFound
from memories.history import ROWS_PER_INSERT, SNAPSHOT_FIELDS, Author, latest_revision, record_change
from memories.index.updates import index_nodes, unindex_nodes
from memories.models import Change, Node, Revision, by_level, link_to_parents
from memories.selectors import node_with_uuid
from memories.services import WRITABLE, Edit, Receipt, update_memory, writing
from memories.undo.plan import Plan, Step, plan_for
from memories.undo.ties import ties_of
from memories.undo.wishes import State, Wish, refuse_sharing, wishes_for

# Told which memories went back, inside that transaction. This is how saved checks, layers up, follow their text.
UNDO_LISTENERS: list[Callable[[Collection[UUID]], None]] = []


@writing()  # though it only reads: its several queries must see one library
def preview_undo(changes: QuerySet[Change]) -> Plan:
    undoable = changes.exclude(operation=Change.Operation.SYNC)  # that is undone in git
    change_ids, ties = ties_of(set(undoable.values_list("pk", flat=True)))
    return plan_for(wishes_for(change_ids), ties)


@writing()
def undo(changes: QuerySet[Change], author: Author, *, seal: str | None = None) -> Plan:
    """Take back all that can be without overwriting later work. The plan says what was left, and why."""
    plan = preview_undo(changes)
    if seal not in (None, plan.seal):
        raise Conflict(
            _("These memories have changed since the preview, so nothing was undone. Check the new preview.")
        )
    if plan.steps:
        _carry_out(plan.steps, author)
    return plan


def revision_of(node_uuid: UUID, version: int) -> Revision:
    if revision := Revision.objects.filter(node_uuid=node_uuid, version=version).first():
        return revision
    text = _("%(uri)s has no such version. Choose one from its history.")
    raise NotFound(text % {"uri": latest_revision(node_uuid).uri.quoted})


@writing()
def restore_version(node_uuid: UUID, version: int, author: Author, *, seen: int | None = None) -> Receipt:
    """Give a memory the fields of one of its versions. It stays where it is; a deleted one returns to where it was."""
    latest, revision = latest_revision(node_uuid), revision_of(node_uuid, version)
    if seen not in (None, latest.version):
        raise Conflict(
            _("The memory has changed since you opened its history, so nothing was restored. Check it again.")
        )
    refuse_sharing(revision, latest)
    if Node.objects.filter(uuid=node_uuid).exists():
        return update_memory(node_uuid, Edit(**{name: getattr(revision, name) for name in WRITABLE}), author)
    now, wanted = replace(State.of(latest), exists=False), replace(State.of(revision), uri=latest.uri, exists=True)
    plan = plan_for({node_uuid: Wish(now, wanted, latest.version, placed=True)})
    if plan.left:
        raise Conflict(plan.left[0].reason)
    _carry_out(plan.steps, author)
    return Receipt(node_with_uuid(node_uuid))


def _carry_out(steps: Sequence[Step], author: Author) -> None:
    # Locked, so that the indexer adds no vector meanwhile.
    rows = Node.objects.filter(uuid__any=[step.node_uuid for step in steps])
    stored = {node.uuid: node for node in rows.select_for_update()}
    removed = {step.node_uuid: stored[step.node_uuid] for step in steps if not step.wanted.exists}
    unindex_nodes(list(removed.values()))
    Node.objects.filter(uuid__any=list(removed)).delete()

    nodes = [step.node() for step in steps]
    kept = [node for node in nodes if node.uuid not in removed]
    _set_times(kept, stored)
    # Memories may trade addresses, which the unique constraint would refuse half-way, so each first leaves its own.
    moving = [step.node_uuid for step in steps if step.now.uri != step.uri]
    Node.objects.filter(uuid__any=moving).update(domain="", person=None, path=Cast("uuid", TextField()))
    _save(kept)
    record_change(Change.Operation.UNDO, nodes, author, removed=removed)
    index_nodes([node for node in kept if node.uuid in stored])
    index_nodes([node for node in kept if node.uuid not in stored], new=True)
    for listener in UNDO_LISTENERS:
        listener({step.node_uuid for step in steps})


def _set_times(nodes: Sequence[Node], stored: dict[UUID, Node]) -> None:
    returning = Revision.objects.filter(node_uuid__any=[node.uuid for node in nodes if node.uuid not in stored])
    born = dict(returning.values_list("node_uuid").annotate(first=Min("change__created_at")))
    now = timezone.now()
    written = _times_written(
        [node for node in nodes if node.uuid not in stored or stored[node.uuid].content != node.content]
    )
    for node in nodes:
        old = stored.get(node.uuid)
        node.created_at = old.created_at if old else born[node.uuid]
        node.updated_at = now
        node.content_written_at = (
            old.content_written_at if old and old.content == node.content else written.get(node.uuid, now)
        )


def _times_written(nodes: Sequence[Node]) -> dict[UUID, datetime]:
    """A text that comes back is as old as it was, or the stale one of two duplicates would pass for the newer."""
    digests = {node.uuid: md5(node.content.encode(), usedforsecurity=False).hexdigest() for node in nodes}
    revisions = Revision.objects.filter(node_uuid__any=digests).order_by("version")
    written: dict[UUID, datetime] = {}
    previous: dict[UUID, str] = {}
    for key, digest, operation, at in revisions.values_list(
        "node_uuid", MD5("content"), "change__operation", "change__created_at"
    ):
        if digest == digests[key] != previous.get(key) and operation != Change.Operation.UNDO:
            written[key] = at
        previous[key] = digest
    return written


def _save(nodes: Sequence[Node]) -> None:
    """Insert or update."""
    for level in by_level(nodes):
        link_to_parents(level)
        Node.objects.bulk_create(
            level,
            batch_size=ROWS_PER_INSERT,
            update_conflicts=True,
            unique_fields=["uuid"],
            update_fields=[*SNAPSHOT_FIELDS, "parent", "updated_at", "content_written_at"],
        )
