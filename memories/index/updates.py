"""What a write does to the index, inside its own transaction. Keywords are current at once; vectors follow."""

from collections.abc import Sequence

from django.db import transaction

from common.clock import AT_ONCE
from common.db.locks import Lock, lock_until_commit
from common.db.sql import execute
from memories.index.models import Stale, ViewVector, WrittenViews
from memories.index.postings import outdate_postings, remove_postings, write_postings
from memories.index.queue import mark_nodes_stale
from memories.index.spaces import reconcile_spaces
from memories.index.views import source_digest, views_by_node
from memories.models import Node
from settings_app.services import current_settings

FOLLOW_PERSON = """
update memories_viewvector stored set person_id = node.person_id from memories_node node
where node.id = any(%s::bigint[]) and stored.node_id = node.id and stored.person_id is distinct from node.person_id
"""


def index_nodes(nodes: Sequence[Node], *, new: bool = False) -> None:
    ids = [node.pk for node in nodes]
    if new:
        mark_nodes_stale(ids)
    else:
        remove_postings(ids)
        sources = [source_digest(node) for node in nodes]
        WrittenViews.objects.filter(node__id__any=ids).exclude(source__any=sources).delete()
        _refresh_vectors(nodes)
    write_postings(nodes)


def _refresh_vectors(nodes: Sequence[Node]) -> None:
    """The vector of a text that is gone must not be found again, even before its successor is ready."""
    views = views_by_node(nodes)
    current = {(node_id, view.kind, view.digest) for node_id, of_node in views.items() for view in of_node}
    stored = ViewVector.objects.filter(node__id__any=views).values_list("pk", "node", "kind", "digest")
    ViewVector.objects.filter(pk__any=[row[0] for row in stored if row[1:] not in current]).delete()
    execute(FOLLOW_PERSON, [list(views)])  # after a move into a personal domain, or out of one
    mark_nodes_stale(list(views))


def unindex_nodes(nodes: Sequence[Node]) -> None:
    ids = [node.pk for node in nodes]
    remove_postings(ids)
    for model in (ViewVector, Stale, WrittenViews):
        model.objects.filter(node__id__any=ids).delete()


@transaction.atomic
def rebuild_index(node: Node | None = None) -> int:
    """Index one node or all of them again, changed or not. What is there serves until then. Returns how many."""
    lock_until_commit(Lock.SETTINGS)
    lock_until_commit(Lock.LIBRARY)
    if node:
        mark_nodes_stale([node.pk], rebuild=True)
        WrittenViews.objects.filter(node=node).update(redo_at=AT_ONCE)
    else:
        reconcile_spaces(current_settings(), afresh=True)
    return outdate_postings(node)
