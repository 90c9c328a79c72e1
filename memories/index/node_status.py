"""How far one node is indexed."""

import time
from dataclasses import dataclass

from memories.index.models import Space, Stale, ViewVector
from memories.index.spaces import serving_space
from memories.index.views import View, views_by_node
from memories.models import Node

MAX_WAIT_AFTER_EDIT_S = 0.5


@dataclass(frozen=True)
class NodeIndex:
    pending: bool
    error: str
    views: list[tuple[View, bool]]  # each with whether it is embedded

    @property
    def lacks_vectors(self) -> bool:
        return not all(embedded for _, embedded in self.views)


def node_index(node: Node) -> NodeIndex:
    space = serving_space()
    mark = Stale.objects.filter(node=node, space=space).first()
    embedded = set(ViewVector.objects.filter(node=node, space=space).values_list("kind", "digest"))
    views = [(view, (view.kind, view.digest) in embedded) for view in views_by_node([node])[node.pk]]
    return NodeIndex(bool(mark) or space is None, mark.error if mark else "", views)


def wait_until_embedded(node: Node) -> None:
    """For a moment only: the page that follows an edit can then show its real effect."""
    marks = Stale.objects.filter(node=node, space__state=Space.State.SERVING, space__error="")
    deadline = time.monotonic() + MAX_WAIT_AFTER_EDIT_S
    while marks.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
