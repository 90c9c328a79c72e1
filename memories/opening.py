"""An agent's reading of a memory, which unlike other reads leaves a trace."""

from collections.abc import Callable
from typing import NamedTuple

from memories.history import Author
from memories.index.retrieval import Hit
from memories.models import Node
from memories.selectors import Child, node_with_children
from memories.twins import newer_twin
from memories.uris import Uri

# Told of each node that an agent opens, and who does. This is how analytics, a layer up, hears of it.
OPEN_LISTENERS: list[Callable[[Node, Author], None]] = []


class Opened(NamedTuple):
    node: Node
    children: list[Child]
    newer: Hit | None  # a later memory that may have replaced it


def open_memory(uri: Uri, reader: Author, *, noted: bool = True) -> Opened:
    """Browsing the tree, or turning a page, is not `noted` as an open."""
    node, children = node_with_children(uri, reader.visibility)
    for listener in OPEN_LISTENERS if noted else ():
        listener(node, reader)
    return Opened(node, children, newer_twin(node, reader.visibility) if node.pk else None)
