"""Seeing what an edit would do to recall, by making it in a transaction that is rolled back."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy

from django.db import transaction

from memories.history import Author
from memories.index.embedders.base import EmbedderError, Role
from memories.index.indexer import store_vectors
from memories.index.models import Stale
from memories.index.space_embedding import embed_in
from memories.index.spaces import serving_space
from memories.index.views import views_of
from memories.models import Node
from memories.services import Edit, update_memory


@contextmanager
def trying_edit(node: Node, edit: Edit, embed_timeout_s: float) -> Iterator[Node]:
    """Inside, and only on this connection, the edit is saved and embedded. It may change anything but the content."""
    edited, space, embedded = copy(node), serving_space(), []
    edited.disclosure = node.disclosure if edit.disclosure is None else edit.disclosure
    views = list(set(views_of(edited)) - set(views_of(node)))
    if space and space.dimension and views:
        with suppress(EmbedderError):  # before the transaction, in which other writers wait for us
            vectors = embed_in(space, [view.text for view in views], Role.MEMORY, embed_timeout_s)
            embedded = [(node.pk, view, vector) for view, vector in zip(views, vectors, strict=True)]
    with transaction.atomic():
        marks = Stale.objects.filter(node=node, space=space)
        was_current = not marks.exists()
        saved = update_memory(node.uuid, edit, Author("preview")).node
        if space and was_current and len(embedded) == len(views):
            store_vectors(space, list(marks), embedded)
        yield saved
        transaction.set_rollback(True)
