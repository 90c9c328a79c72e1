"""Rearranging a part of the library in memory, and then saving what differs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from uuid import UUID

from django.db.models import TextField
from django.db.models.functions import Cast
from django.utils import timezone

from memories.history import ROWS_PER_INSERT, SNAPSHOT_FIELDS
from memories.index.updates import index_nodes, unindex_nodes
from memories.models import Node, NodeQuerySet, by_level
from memories.policy import DEFAULT_PRIORITY
from memories.uris import check_size

VERSIONED = ("path", "content", "disclosure", "paths", "priority", "source_file")
SOURCE_FIELDS = ("source_file", "source_line", "source_digest")


class Tree:
    """It holds `top` and some of what is under it. A node that it moves or removes must have all its children here."""

    def __init__(self, top: Node, nodes: Iterable[Node]) -> None:
        self._top = top
        self._stored = {node.uuid: node for node in nodes}
        self._before = {key: _fields(node, *VERSIONED, *SOURCE_FIELDS) for key, node in self._stored.items()}
        self._children: dict[UUID, dict[str, Node]] = defaultdict(dict)
        self._places: dict[UUID, tuple[UUID, str]] = {}
        self._titles: dict[tuple[UUID, str], Iterator[str]] = {}
        self._removed: list[Node] = []
        by_id = {node.pk: node for node in (top, *self._stored.values())}
        for node in self._stored.values():
            if node.parent_id in by_id:
                self._put(node, by_id[node.parent_id], node.uri.title)

    def has_children(self, node: Node) -> bool:
        return bool(self._children[node.uuid])

    def is_at(self, node: Node, parent: Node, title: str) -> bool:
        """With or without the number that set it apart from a namesake."""
        above, own = self._places.get(node.uuid, (None, ""))
        start, _, number = own.rpartition("_")
        return above == parent.uuid and (own == title or (start == title and number.isdecimal() and number != "1"))

    def take_out(self, node: Node) -> None:
        """With all that is under it."""
        if place := self._places.pop(node.uuid, None):
            del self._children[place[0]][place[1]]

    def remove(self, node: Node) -> None:
        self.take_out(node)
        self._removed.append(node)

    def place(self, node: Node | None, parent: Node, title: str, may_take_over: Callable[[Node], bool]) -> Node:
        """Put a node, or a new one, at the first free title of this kind. An occupant may serve as the new one."""
        if node and node.uuid in self._places:
            return node
        numbered = (f"{title}_{number}" if number > 1 else title for number in count(1))
        for candidate in self._titles.setdefault((parent.uuid, title), numbered):
            if not (occupant := self._children[parent.uuid].get(candidate)):
                break
            if not node and may_take_over(occupant):
                return occupant
        node = node or Node(domain=parent.domain, priority=DEFAULT_PRIORITY)
        self._put(node, parent, candidate)
        return node

    def save(self) -> tuple[list[Node], list[Node], list[Node]]:
        """Returns the nodes that were added, those that have a new version, and those that were removed."""
        parents: dict[UUID, Node] = {}
        nodes = list(self._addressed(self._top, parents))
        added = [node for node in nodes if node.uuid not in self._stored]
        touched = [
            node for node in nodes if node.uuid in self._stored and self._differs(node, *self._before[node.uuid])
        ]
        changed = [node for node in touched if self._differs(node, *VERSIONED)]
        now = timezone.now()
        for node in (*changed, *self._removed):
            node.version, node.updated_at = node.version + 1, now
            if self._differs(node, "content"):
                node.content_written_at = now

        # Locked, so that the indexer adds no vector meanwhile.
        list(_rows([*changed, *self._removed]).select_for_update().values_list("pk"))
        unindex_nodes(self._removed)
        _rows(self._removed).delete()
        # Nodes may trade addresses, which the unique constraint would refuse half-way, so each first leaves its own.
        _rows(node for node in changed if self._differs(node, "path")).update(path=Cast("uuid", TextField()))
        for level in by_level([*added, *touched]):
            for node in level:
                check_size(node.uri)
                node.parent_id = parents[node.uuid].pk
            fields = [*SNAPSHOT_FIELDS, "source_digest", "parent", "updated_at", "content_written_at"]
            Node.objects.bulk_create(
                level, ROWS_PER_INSERT, update_conflicts=True, unique_fields=["uuid"], update_fields=fields
            )
        index_nodes(changed)
        index_nodes(added, new=True)
        return added, changed, self._removed

    def _put(self, node: Node, parent: Node, title: str) -> None:
        self._children[parent.uuid][title] = node
        self._places[node.uuid] = (parent.uuid, title)

    def _addressed(self, parent: Node, parents: dict[UUID, Node]) -> Iterator[Node]:
        for title, node in self._children[parent.uuid].items():
            node.path, parents[node.uuid] = parent.uri.child(title).path, parent
            yield node
            yield from self._addressed(node, parents)

    def _differs(self, node: Node, *names: str) -> bool:
        return any(getattr(node, name) != self._before[node.uuid][name] for name in names)


def _fields(node: Node, *names: str) -> dict[str, object]:
    return {name: getattr(node, name) for name in names}


def _rows(nodes: Iterable[Node]) -> NodeQuerySet:
    return Node.objects.filter(pk__any=[node.pk for node in nodes])
