"""Removing a memory with its history, which nothing can undo."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from access.people import is_owner
from common.digests import digest
from common.errors import Conflict, Forbidden
from memories.history import Author, latest_revision
from memories.models import Change, Memory, Node, Revision, within
from memories.services import delete_memory, refuse_boot, writing
from memories.sources import check_removal
from memories.uris import Uri

# Told which memories are purged, inside that transaction. This is how saved checks and the log, layers up, follow.
PURGE_LISTENERS: list[Callable[[Sequence[UUID]], None]] = []
# Each names the files that hold any of these memories, which a purge leaves alone.
COPY_FINDERS: list[Callable[[Sequence[UUID]], list[str]]] = []


@dataclass(frozen=True)
class Doomed:
    uri: Uri
    live: bool
    members: list[tuple[UUID, int, str]]  # each memory's UUID, version and path

    @property
    def uris(self) -> list[Uri]:
        return [Uri(self.uri.domain, path) for _uuid, _version, path in self.members]

    @property
    def node_uuids(self) -> list[UUID]:
        return [node_uuid for node_uuid, _version, _path in self.members]

    def backups(self) -> list[str]:
        return [name for find in COPY_FINDERS for name in find(self.node_uuids)]

    @property
    def seal(self) -> str:
        return digest(self.members)


def doomed_with(node_uuid: UUID) -> Doomed:
    """A live memory takes its subtree along. A deleted one takes what was deleted with it and has not come back."""
    if node := Node.objects.filter(uuid=node_uuid).first():
        _check_may_purge(node)
        refuse_boot(node.uri)
        check_removal(node)
        subtree = Node.objects.subtree(node.uri).order_by("path")
        return Doomed(node.uri, True, list(subtree.values_list("uuid", "version", "path")))
    latest = latest_revision(node_uuid)
    _check_may_purge(latest)
    later = Revision.objects.filter(node_uuid=OuterRef("node_uuid"), version__gt=OuterRef("version"))
    along = Revision.objects.filter(within(latest.uri), ~Exists(later), change=latest.change_id, deleted=latest.deleted)
    return Doomed(latest.uri, False, list(along.order_by("path").values_list("node_uuid", "version", "path")))


@writing()
def purge_memory(node_uuid: UUID, author: Author, *, seal: str | None = None) -> Doomed:
    doomed = doomed_with(node_uuid)
    if seal not in (None, doomed.seal):
        raise Conflict(_("Something here has changed meanwhile, so nothing was purged. Check the list again."))
    if doomed.live:
        delete_memory(doomed.uri, author)
    node_uuids = doomed.node_uuids
    for listener in PURGE_LISTENERS:
        listener(node_uuids)
    remove_revisions(Revision.objects.filter(node_uuid__any=node_uuids))
    return doomed


def remove_revisions(revisions: QuerySet[Revision]) -> None:
    """And the changes that this leaves empty. One that still holds someone's personal revision stays for them."""
    change_ids = list(revisions.values_list("change", flat=True).distinct())
    revisions.delete()
    emptied = Change.everyones.filter(~Exists(Revision.everyones.filter(change=OuterRef("pk"))), pk__any=change_ids)
    emptied.exclude(operation=Change.Operation.SYNC).delete()


def _check_may_purge(memory: Memory) -> None:
    if not (memory.uri.is_personal or is_owner()):
        raise Forbidden(_("Only an owner can purge a shared memory. Delete it, or ask an owner."))
