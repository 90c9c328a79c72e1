"""An agent's reading of a memory, which unlike other reads leaves a trace."""

from collections.abc import Callable
from typing import NamedTuple

from django.utils.translation import gettext as _

from common.errors import NotFound
from memories.history import Author
from memories.index.retrieval import Hit
from memories.models import Node
from memories.proposals.queue import own_waiting_count
from memories.selectors import Child, node_with_children
from memories.twins import newer_twin
from memories.uris import Uri

# Told of each node that an agent opens, and who does. This is how analytics, a layer up, hears of it.
OPEN_LISTENERS: list[Callable[[Node, Author], None]] = []


class Opened(NamedTuple):
    node: Node
    children: list[Child]
    newer: Hit | None  # a later memory that may have replaced it
    waiting: int  # the reader's proposals about it


def open_memory(uri: Uri, reader: Author, *, noted: bool = True) -> Opened:
    """Browsing the tree, or turning a page, is not `noted` as an open."""
    try:
        node, children = node_with_children(uri, reader.visibility)
    except NotFound:
        if reader.visibility.sees(uri) and own_waiting_count(uri):
            text = _("%(uri)s does not exist yet. Your proposal for it still waits for an owner. Do not send it again.")
            raise NotFound(text % {"uri": uri.quoted}) from None
        raise
    for listener in OPEN_LISTENERS if noted else ():
        listener(node, reader)
    if not node.pk:
        return Opened(node, children, None, 0)
    return Opened(node, children, newer_twin(node, reader.visibility), own_waiting_count(uri, node.uuid))
