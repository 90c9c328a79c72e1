"""Reads of the library that have rules."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Left, Length
from django.utils.translation import gettext as _
from rapidfuzz import fuzz, process

from common.errors import NotFound
from common.text import clip
from memories.boot import BootRole, boot_roles_for
from memories.models import Node
from memories.projects import project_of
from memories.uris import PROJECT_DOMAIN, Uri
from memories.visibility import EVERYTHING, Visibility

SNIPPET_CHARS = 100
RECENT_COUNT = 5
SUGGESTIONS = 12
CLOSE_MATCHES, MAX_SIBLINGS_COMPARED = 3, 5000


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


def node_at(uri: Uri, visibility: Visibility = EVERYTHING) -> Node:
    visibility.check(uri)
    if uri.is_root:
        raise NotFound(
            _("%(uri)s is the root of a domain, not a memory. Name a memory under it.") % {"uri": uri.quoted}
        )
    try:
        return Node.objects.get(domain=uri.domain, path=uri.path)
    except Node.DoesNotExist:
        text = _("There is no memory at %(uri)s. Search for it, or open its parent to see what is there.") % {
            "uri": uri.quoted
        }
        if close := ", ".join(other.quoted for other in _close_to(uri, visibility)):
            text += " " + _("Close to it: %s.") % close
        raise NotFound(text) from None


def node_with_uuid(node_uuid: UUID, visibility: Visibility = EVERYTHING) -> Node:
    try:
        return visibility.nodes().get(uuid=node_uuid)
    except Node.DoesNotExist:
        raise NotFound(
            _("No memory has the UUID %(node_uuid)s. Open the memory to get its `node_uuid`.")
            % {"node_uuid": node_uuid}
        ) from None


def node_or_root(uri: Uri, visibility: Visibility = EVERYTHING) -> Node:
    """A domain's root is a virtual node, which is never saved."""
    return Node(domain=uri.domain, path="", priority=0, uuid=UUID(int=0)) if uri.is_root else node_at(uri, visibility)


def children_of(node: Node, visibility: Visibility = EVERYTHING) -> QuerySet[Node]:
    """Each with the `start` of its content, and its own `child_count`. A file's sections come in its order."""
    grandchildren = (
        Node.objects.filter(parent=OuterRef("pk")).values("parent").annotate(count=Count("*")).values("count")
    )
    children = (
        visibility.nodes()
        .filter(domain=node.domain, parent_id=node.pk)
        .only("domain", "path", "uuid", "priority", "disclosure")
    )
    return children.annotate(
        start=Left("content", SNIPPET_CHARS + 1), child_count=Coalesce(Subquery(grandchildren), 0)
    ).order_by("priority", "source_line", "path")


def node_with_children(uri: Uri, visibility: Visibility) -> tuple[Node, list[Child]]:
    node = node_or_root(uri, visibility)
    rows = children_of(node, visibility).values_list("path", "uuid", "priority", "disclosure", "start", "child_count")  # type: ignore[misc]
    return node, [
        Child(Uri(uri.domain, path), uuid, priority, disclosure, clip(start, SNIPPET_CHARS), count)
        for path, uuid, priority, disclosure, start, count in rows
    ]


def uris_like(text: str) -> list[Uri]:
    """For completing a URI as it is typed."""
    uri = Uri.parse(text)
    nodes = Node.objects.filter(path__icontains=uri.path, **({"domain": uri.domain} if "://" in text else {}))
    return [node.uri for node in nodes.addresses().order_by(Length("path"), "path")[:SUGGESTIONS]]


def project_titles() -> list[str]:
    return list(Node.objects.filter(domain=PROJECT_DOMAIN, parent=None).order_by("path").values_list("path", flat=True))


def latest_project() -> str:
    """The title of the one that was written to last, or a blank."""
    node = Node.objects.filter(domain=PROJECT_DOMAIN).addresses().order_by("content_written_at").last()
    return project_of(node.uri) if node else ""


def domains(visibility: Visibility = EVERYTHING) -> list[dict[str, Any]]:
    tops = visibility.nodes().filter(parent=None).values("domain").annotate(root_count=Count("*")).order_by("domain")
    return [dict(row) for row in tops]


def glossary_entries(visibility: Visibility) -> list[tuple[str, UUID]]:
    return sorted((term, uuid) for uuid, terms in visibility.nodes().values_list("uuid", "glossary") for term in terms)


def boot_for(client_type: str, visibility: Visibility) -> Boot:
    roles = boot_roles_for(client_type)
    nodes = {node.uri: node for node in visibility.nodes().at(role.uri for role in roles)}
    return Boot(
        loaded=[(role, nodes[role.uri]) for role in roles if role.uri in nodes],
        missing=[role for role in roles if role.uri not in nodes],
        recent=list(visibility.nodes().written().defer("content").order_by("-content_written_at")[:RECENT_COUNT]),
    )


def _close_to(uri: Uri, visibility: Visibility) -> list[Uri]:
    """Siblings with a like title, and the same title elsewhere."""
    siblings = Q(parent__path=uri.parent.path) if uri.parent.path else Q(parent=None)
    nodes = visibility.nodes().values_list("domain", "path")
    rows = [*nodes.filter(siblings, domain=uri.domain)[:MAX_SIBLINGS_COMPARED]]
    rows += nodes.filter(Q(path=uri.title.lower()) | Q(path__endswith=f"/{uri.title.lower()}"))[:CLOSE_MATCHES]
    titles = {other: other.title for other in (Uri(*row) for row in rows)}
    best = process.extract(uri.title[:100].lower(), titles, scorer=fuzz.ratio, limit=CLOSE_MATCHES, score_cutoff=70)
    return [other for _title, _score, other in best]
