"""The record of every change, complete enough to undo it."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Self
from uuid import UUID

from django.db.models import Max
from django.utils.translation import gettext as _

from access.people import is_team
from common.db.sql import execute
from common.errors import NotFound
from memories.models import Change, Memory, Node, Revision
from memories.projects import project_of
from memories.uris import Uri
from memories.visibility import EVERYTHING, Visibility, visibility_in

SNAPSHOT_FIELDS = [field.attname for field in Memory._meta.fields]
ROWS_PER_INSERT = 1000  # a statement takes at most 65,535 parameters
REVISIONS_PER_FETCH = 20  # each may hold 256 KB

HIDE_EARLIER_REVISIONS = """
update memories_revision earlier set person_id = later.person_id from memories_revision later
where later.node_uuid = any(%s) and later.person_id is not null
  and earlier.node_uuid = later.node_uuid and earlier.version < later.version and earlier.person_id is null
"""


@dataclass(frozen=True)
class Author:
    actor: str
    client_type: str = ""
    session_id: str = ""
    visibility: Visibility = EVERYTHING

    @classmethod
    def in_conversation(cls, actor: str, client_type: str, session_id: str) -> Self:
        return cls(actor, client_type, session_id, visibility_in(session_id))


def record_change(
    operation: Change.Operation, nodes: Sequence[Node], author: Author, *, removed: Container[UUID] = ()
) -> Change:
    """`removed` names the nodes that are gone after a change that is not only a delete."""
    change = Change.objects.create(
        operation=operation,
        person_id=author.visibility.person or None,
        actor=author.actor,
        client_type=author.client_type,
        session_id=author.session_id,
    )
    _add_revisions(change, nodes, removed)
    if operation in (Change.Operation.MOVE, Change.Operation.UNDO):
        hide_earlier_revisions([node.uuid for node in nodes if node.uri.is_personal])
    return change


def hide_earlier_revisions(node_uuids: list[UUID]) -> None:
    """A memory that a lone person made personal takes its history along, or those who join would read it there."""
    if node_uuids:
        execute(HIDE_EARLIER_REVISIONS, [node_uuids])


def crosses_in_team(old: Uri, new: Uri) -> bool:
    """One history cannot span such a move, since each side has its own readers."""
    return old.is_personal != new.is_personal and is_team()


def sync_session(project: str) -> str:
    """What a project's syncs have in the place of a conversation's id."""
    return f"sync-{project}"


def keep_synced_versions(nodes: Sequence[Node]) -> None:
    """Before a write. Git is the history of followed text, so a synced version is recorded only when undo needs it."""
    if not (followed := [node for node in nodes if node.is_followed]):
        return
    revisions = Revision.objects.filter(node_uuid__any=[node.uuid for node in followed])
    recorded = set(revisions.values_list("node_uuid", "version"))
    syncs = Change.objects.filter(operation=Change.Operation.SYNC).order_by("pk")
    if change := syncs.filter(session_id=sync_session(project_of(followed[0].uri))).last() or syncs.last():
        _add_revisions(change, [node for node in followed if (node.uuid, node.version) not in recorded])


def _add_revisions(change: Change, nodes: Sequence[Node], removed: Container[UUID] = ()) -> None:
    revisions = [
        Revision(
            change=change,
            node_uuid=node.uuid,
            deleted=change.operation == Change.Operation.DELETE or node.uuid in removed,
            **{name: getattr(node, name) for name in SNAPSHOT_FIELDS},
        )
        for node in nodes
    ]
    Revision.objects.bulk_create(revisions, batch_size=ROWS_PER_INSERT)


def join_changes(changes: Sequence[Change], operation: Change.Operation | None) -> None:
    """The last takes the others' revisions, and `operation` if there is one."""
    *earlier, last = (change.pk for change in changes)
    Revision.everyones.filter(change__id__any=earlier).update(change=last)
    Change.everyones.filter(pk__any=earlier).delete()
    if operation:
        Change.everyones.filter(pk=last).update(operation=operation)


def latest_change_id() -> int:
    """Of anyone's, or 0 if there is none."""
    return int(Change.everyones.aggregate(pk=Max("pk", default=0))["pk"])


def latest_revision(node_uuid: UUID) -> Revision:
    if latest := Revision.objects.filter(node_uuid=node_uuid).order_by("version").last():
        return latest
    raise NotFound(
        _("This memory has no history, and may have been purged. The Activity page lists all recorded changes.")
    )


def first_and_last_change(node_uuid: UUID) -> tuple[Change | None, Change | None]:
    revisions = Revision.objects.filter(node_uuid=node_uuid).select_related("change__person").only("change")
    first, last = revisions.order_by("version").first(), revisions.order_by("version").last()
    return (first.change, last.change) if first and last else (None, None)
