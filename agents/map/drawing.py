"""The map: the titles of the project at hand and of what belongs to no project, for the agent's model to pick from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.db.models import Count, Q

from agents.map.branches import Branch
from agents.map.folding import Outline
from common.text import clip
from memories import selectors
from memories.boot import BOOT_URIS
from memories.models import Node
from memories.policy import DEFAULT_PRIORITY
from memories.transfer.destinations import DEFAULT_DOMAIN as IMPORTED_DOMAIN
from memories.uris import PROJECT_DOMAIN, Uri
from memories.visibility import Visibility
from recall.block import inert

HEADING = (
    "## Memory map\n"
    "Before each task, open with `lore_get_node` the titles that bear on it. URI = line's prefix + title; "
    "`(n)` = n more inside."
)
OPENED = "Often opened"
DOCS, NOTES_ON_DOCS = "The repository's docs, by file:", "Notes on them"
USUAL = {uri.domain for uri in BOOT_URIS}
MIN_BYTES = 400
DISCLOSURE_CHARS = 100
MAX_DOMAINS = 20
MAX_NOTES = 100
# The most that each may take of the room, so that the titles always have some.
KEY_SHARE, NAMES_SHARE, OPENED_SHARE = 0.5, 0.1, 0.1
DOCS_SHARE = 0.1  # is kept for a repository's docs, which otherwise get only what the written memories leave


@dataclass(frozen=True)
class Map:
    text: str = ""
    node_ids: list[int] = field(default_factory=list)  # of the memories that it names


def draw_map(visibility: Visibility, max_bytes: int, opens: Mapping[int, int]) -> Map:
    """`opens` has how often each memory was opened lately, by id. An empty library has no map."""
    widths = {row["domain"]: row["root_count"] for row in selectors.domains(visibility)}
    if not widths or max_bytes < MIN_BYTES:
        return Map()
    own = _own_projects(visibility)
    domains = sorted(widths.keys() - {PROJECT_DOMAIN, IMPORTED_DOMAIN}, key=lambda name: (name not in USUAL, name))
    mapped = Visibility(tuple(visibility.projects), only_own=True).nodes().only("domain", "path", "disclosure")
    opened = sorted(mapped.filter(pk__any=opens).exclude(domain=IMPORTED_DOMAIN), key=lambda node: -opens[node.pk])
    key = [node for node in mapped.filter(priority__lt=DEFAULT_PRIORITY).order_by("priority", "pk") if not node.is_boot]

    ends = _within(max_bytes - _size([HEADING]), _ends(visibility, widths, domains, int(max_bytes * NAMES_SHARE)))
    room = max_bytes - _size([HEADING, *ends])
    key_lines = _key_lines(key, int(room * KEY_SHARE))
    room -= _size(key_lines)
    reserve = int(room * OPENED_SHARE) if opened else 0
    roots = _docs_roots(visibility)
    for_docs = int(room * DOCS_SHARE) if roots else 0
    favoured = {node.uri: opens[node.pk] for node in opened}, [node.pk for node in opened]
    outline = Outline(room - reserve - for_docs, *favoured)
    outline.fill([*own, *(Branch(Uri(domain, ""), None, widths[domain]) for domain in domains[:MAX_DOMAINS])])

    for_docs += outline.room_left - _size([DOCS])
    notes = _notes_on(roots)
    notes_line = _listing(NOTES_ON_DOCS, list(notes), for_docs // 2)
    docs = Outline(for_docs - _size([notes_line]), *favoured)
    docs.fill(roots)
    docs_lines = [DOCS, *docs.lines(), notes_line] if docs.listed else []

    named = {branch.node_id for branch in (*own, *outline.listed, *docs.listed) if branch.node_id}
    named |= {notes[uri] for uri in notes_line.split() if uri in notes and docs_lines}
    named |= {node.pk for node in key[: len(key_lines)]}
    folded = {inert(str(node.uri)): node.pk for node in opened if node.pk not in named and not node.is_boot}
    often = _listing(OPENED, list(folded), reserve)
    named |= {folded[uri] for uri in often.split() if uri in folded}
    lines = [HEADING, *outline.lines(), often, *key_lines, *docs_lines, *ends]
    return Map("\n".join(filter(None, lines)), sorted(named))


def _own_projects(visibility: Visibility) -> list[Branch]:
    nodes = Node.objects.at(Uri(PROJECT_DOMAIN, title) for title in visibility.projects)
    rows = (
        nodes.order_by("path")
        .values_list("path", "pk")
        .annotate(width=Count("children", filter=Q(children__source_file="")))
    )
    return [Branch(Uri(PROJECT_DOMAIN, path), pk, width) for path, pk, width in rows]


def _docs_roots(visibility: Visibility) -> list[Branch]:
    if not (titles := visibility.docs_projects):
        return []
    roots = Node.objects.filter(parent__in=Node.objects.at(Uri(PROJECT_DOMAIN, title) for title in titles)).followed()
    rows = roots.order_by("path").values_list("path", "pk").annotate(Count("children"))
    return [Branch(Uri(PROJECT_DOMAIN, path), pk, width, is_docs=True) for path, pk, width in rows]


def _notes_on(roots: Sequence[Branch]) -> dict[str, int]:
    """The ids, by URI, of what people and agents wrote among the docs. The newest come first."""
    subtrees = (Node.objects.subtree(root.uri).written().exclude(content="").order_by("-pk") for root in roots)
    return {inert(str(node.uri)): node.pk for subtree in subtrees for node in subtree.addresses()[:MAX_NOTES]}


def _key_lines(nodes: Sequence[Node], room: int) -> list[str]:
    """Priorities 0 and 1, each with the situation in which it matters."""
    lines = (f"- {inert(str(node.uri))} {clip(inert(node.disclosure), DISCLOSURE_CHARS)}".rstrip() for node in nodes)
    return _within(room, lines)


def _ends(visibility: Visibility, widths: Mapping[str, int], domains: Sequence[str], room: int) -> list[str]:
    """The project at hand, and what gets only a name or a count."""
    lines = []
    if titles := visibility.own_projects:
        lines.append(f"This project: {Uri(PROJECT_DOMAIN, titles[0])}{'' if visibility.projects else ' (not created)'}")
    if IMPORTED_DOMAIN in widths:
        count = visibility.nodes().filter(domain=IMPORTED_DOMAIN).count()
        lines.append(f"{IMPORTED_DOMAIN}:// ({count}): use `lore_search`")
    projects = visibility.nodes().filter(domain=PROJECT_DOMAIN, parent=None).exclude(path__any=visibility.projects)
    names = list(projects.order_by("-pk").values_list("path", flat=True)[:room])
    total = widths.get(PROJECT_DOMAIN, 0) - len(visibility.projects)
    lines.append(
        _listing("Other projects (project://NAME)" if titles else "Projects (project://NAME)", names, room, total)
    )
    lines.append(_listing("Other domains", domains[MAX_DOMAINS:], room))
    return list(filter(None, lines))


def _listing(label: str, names: Sequence[str], room: int, total: int = 0) -> str:
    total = max(total, len(names))
    kept = _within(room - _size([f"{label}: +{total} more"]), map(inert, names))
    more = f" +{total - len(kept)} more" if total > len(kept) else ""
    return f"{label}: {' '.join(sorted(kept))}{more}" if kept else ""


def _within(room: int, texts: Iterable[str]) -> list[str]:
    kept = []
    for text in texts:
        if (room := room - _size([text])) < 0:
            break
        kept.append(text)
    return kept


def _size(texts: Iterable[str]) -> int:
    """With a separator after each."""
    return sum(len(text.encode()) + 1 for text in texts if text)
