"""An agent's reading of a memory, which unlike other reads leaves a trace."""

from collections.abc import Callable

from memories.history import Author
from memories.models import Node
from memories.selectors import Child, node_with_children
from memories.uris import Uri

# Told of each node that an agent opens, and who does. This is how analytics, a layer up, hears of it.
OPEN_LISTENERS: list[Callable[[Node, Author], None]] = []


def open_memory(uri: Uri, reader: Author) -> tuple[Node, list[Child]]:
    node, children = node_with_children(uri, reader.visibility)
    for listener in OPEN_LISTENERS:
        listener(node, reader)
    return node, children
