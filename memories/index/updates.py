"""What a write does to the index, inside its own transaction. Keywords are current at once; vectors follow."""

from collections.abc import Sequence

from django.db import transaction

from memories.index.models import Stale, ViewVector
from memories.index.postings import outdate_postings, remove_postings, write_postings
from memories.index.queue import mark_nodes_stale
from memories.index.spaces import reconcile_spaces
from memories.index.views import views_of
from memories.models import Node
from settings_app.services import current_settings
from wire.locks import Lock, lock_until_commit


def index_nodes(nodes: Sequence[Node], *, new: bool = False) -> None:
    ids = [node.pk for node in nodes]
    if not new:
        remove_postings(ids)
        # The vector of a text that is gone must not be found again, even before its successor is ready.
        current = {(node.pk, view.kind, view.digest) for node in nodes for view in views_of(node)}
        stored = ViewVector.objects.filter(node__id__any=ids).values_list("pk", "node", "kind", "digest")
        ViewVector.objects.filter(pk__any=[row[0] for row in stored if row[1:] not in current]).delete()
    write_postings(nodes)
    mark_nodes_stale(ids)


def unindex_nodes(nodes: Sequence[Node]) -> None:
    ids = [node.pk for node in nodes]
    remove_postings(ids)
    ViewVector.objects.filter(node__id__any=ids).delete()
    Stale.objects.filter(node__id__any=ids).delete()


@transaction.atomic
def rebuild_index(node: Node | None = None) -> int:
    """Index one node or all of them again, changed or not. What is there serves until then. Returns how many."""
    lock_until_commit(Lock.SETTINGS)
    lock_until_commit(Lock.LIBRARY)
    if node:
        mark_nodes_stale([node.pk], rebuild=True)
    else:
        reconcile_spaces(current_settings(), afresh=True)
    return outdate_postings(node)
