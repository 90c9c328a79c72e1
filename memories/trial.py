"""Seeing what a change would do to recall, by making it in a transaction that is rolled back."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from uuid import UUID

from django.db import transaction

from memories.history import Author
from memories.index.models import Stale, ViewVector
from memories.index.space_embedding import embed_in, only_remembered_prompts
from memories.index.spaces import serving_space
from memories.index.storing import store_vectors
from memories.index.views import View, views_by_node, views_of
from memories.models import Memory, Node
from memories.policy import tidy_prompts
from memories.proposals.gate import past_the_gate
from memories.services import Edit, update_memory
from providers.embedders.base import EmbedderError, Role, Vectors

Embedded = Mapping[tuple[UUID, str], Vectors]  # by space and text


def embed_ahead(memories: Sequence[Memory], timeout_s: float, *, but: Collection[View] = ()) -> Embedded:
    """The views that these would have. Before the transaction, in which other writers wait for us."""
    space = serving_space()
    texts = list({view.text for memory in memories for view in views_of(memory) if view not in but})
    if not (space and space.dimension and texts):
        return {}
    vectors = embed_in(space, texts, Role.MEMORY, timeout_s)
    return {(space.uuid, text): vector for text, vector in zip(texts, vectors, strict=True)}


@contextmanager
def trying(write: Callable[[Author], list[Node]], embedded: Embedded) -> Iterator[list[Node]]:
    """Inside, and only on this connection, the write is saved, and the nodes that it returns are embedded.

    A node with a view that is neither stored nor in `embedded` stays marked as waiting for the indexer.
    Writers wait meanwhile, so no embedder is called: run the prompts once before, in `remembering_prompts`.
    """
    with transaction.atomic(), past_the_gate(), only_remembered_prompts():
        nodes = write(Author("preview"))
        _store(nodes, embedded)
        yield nodes
        transaction.set_rollback(True)


@contextmanager
def trying_edit(node: Node, edit: Edit, embed_timeout_s: float) -> Iterator[Node]:
    """It may change anything but a part of the content."""
    edited = copy(node)
    edited.content = node.content if edit.content is None else edit.content
    edited.disclosure = node.disclosure if edit.disclosure is None else edit.disclosure
    edited.examples = tidy_prompts([*node.examples, *edit.examples_add, *(edit.examples or ())])
    edited.likely_prompts = tidy_prompts(edit.likely_prompts or ())
    try:
        embedded = embed_ahead([edited], embed_timeout_s, but=set(views_of(node)))
    except EmbedderError:
        embedded = {}
    with trying(lambda author: [update_memory(node.uuid, edit, author).node], embedded) as (saved,):
        yield saved


def _store(nodes: Sequence[Node], embedded: Embedded) -> None:
    if not (space := serving_space()) or not space.dimension:
        return
    for node_id, views in views_by_node(nodes).items():
        stored = set(ViewVector.objects.filter(space=space, node=node_id).values_list("kind", "digest"))
        missing = [view for view in views if (view.kind, view.digest) not in stored]
        if all((space.uuid, view.text) in embedded for view in missing):
            marks = Stale.objects.filter(space=space, node=node_id)
            marks.update(rebuild=False)  # which would discard the stored ones
            store_vectors(space, list(marks), [(node_id, view, embedded[space.uuid, view.text]) for view in missing])
