"""Reads of the library that have rules."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Count, OuterRef, Subquery
from django.db.models.functions import Coalesce, Left

from memories.boot import BootRole, boot_roles_for
from memories.models import Node
from memories.uris import Uri
from wire.errors import NotFound
from wire.text import clip

SNIPPET_CHARS = 100
RECENT_COUNT = 5


@dataclass(frozen=True)
class Child:
    uri: Uri
    uuid: UUID
    priority: int
    disclosure: str
    snippet: str
    child_count: int


@dataclass(frozen=True)
class Boot:
    loaded: list[tuple[BootRole, Node]]
    missing: list[BootRole]
    recent: list[Node]

    @property
    def total(self) -> int:
        return len(self.loaded) + len(self.missing)


def node_at(uri: Uri) -> Node:
    if uri.is_root:
        raise NotFound(f"{uri.quoted} is the root of a domain, not a memory. Name a memory under it.")
    try:
        return Node.objects.get(domain=uri.domain, path=uri.path)
    except Node.DoesNotExist:
        raise NotFound(
            f"There is no memory at {uri.quoted}. Search for it, or open its parent to see what is there."
        ) from None


def node_with_uuid(node_uuid: UUID) -> Node:
    try:
        return Node.objects.get(uuid=node_uuid)
    except Node.DoesNotExist:
        raise NotFound(f"No memory has the UUID {node_uuid}. Open the memory to get its `node_uuid`.") from None


def open_node(uri: Uri) -> tuple[Node, list[Child]]:
    """A node with its direct children. A domain's root is a virtual node, which is never saved."""
    node = Node(domain=uri.domain, path="", priority=0, uuid=UUID(int=0)) if uri.is_root else node_at(uri)
    grandchildren = Node.objects.filter(parent=OuterRef("pk")).values("parent").annotate(count=Count("*"))
    rows = (
        Node.objects.filter(domain=uri.domain, parent_id=node.pk)
        .annotate(start=Left("content", SNIPPET_CHARS + 1), count=Coalesce(Subquery(grandchildren.values("count")), 0))
        .order_by("priority", "path")
        .values_list("path", "uuid", "priority", "disclosure", "start", "count")
    )
    return node, [
        Child(Uri(uri.domain, path), uuid, priority, disclosure, clip(start, SNIPPET_CHARS), count)
        for path, uuid, priority, disclosure, start, count in rows
    ]


def domains() -> list[dict[str, Any]]:
    tops = Node.objects.filter(parent=None).values("domain").annotate(root_count=Count("*")).order_by("domain")
    return [dict(row) for row in tops]


def glossary_entries() -> list[tuple[str, UUID]]:
    return sorted((term, uuid) for uuid, terms in Node.objects.values_list("uuid", "glossary") for term in terms)


def boot_for(client_type: str) -> Boot:
    roles = boot_roles_for(client_type)
    nodes = {node.uri: node for node in Node.objects.at(role.uri for role in roles)}
    return Boot(
        loaded=[(role, nodes[role.uri]) for role in roles if role.uri in nodes],
        missing=[role for role in roles if role.uri not in nodes],
        recent=list(Node.objects.defer("content").order_by("-content_written_at")[:RECENT_COUNT]),
    )
