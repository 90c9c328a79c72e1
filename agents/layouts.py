"""Memories as text for an agent to read."""

from collections.abc import Sequence

from common.text import one_line
from memories.boot import BootRole
from memories.models import Node
from memories.opening import Opened
from memories.selectors import Boot
from memories.services import Receipt
from recall.block import inert
from recall.search import SearchResults

NEWER_TWIN = (
    "A newer memory says nearly the same: {uri}, written {day:%Y-%m-%d}. Open it too. If the two disagree about one "
    "thing, go by the newer."
)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part.strip())


def _lines(*parts: str) -> str:
    return "\n".join(part for part in parts if part)


def _labelled(label: str, value: object) -> str:
    return f"{label}: {one_line(str(value))}" if value != "" else ""


def session_line(session_id: str) -> str:
    """A conversation may never get a block to copy its id from."""
    return f"This conversation's session_id is {inert(session_id)}" if session_id else ""


def boot_text(boot: Boot) -> str:
    return paragraphs(*(boot_node_text(role, node) for role, node in boot.loaded), recent_text(boot))


def boot_node_text(role: BootRole, node: Node) -> str:
    heading = _lines(
        f"### {node.uri}", _labelled(role.label, role.purpose), _labelled("Disclosure", inert(node.disclosure))
    )
    return paragraphs(heading, node.content or "(empty)")


def recent_text(boot: Boot) -> str:
    recent = [f"- {node.uri}" + (f": {inert(node.disclosure)}" if node.disclosure else "") for node in boot.recent]
    return _lines("### Written most recently", *recent) if recent else ""


def node_text(opened: Opened) -> str:
    node, children, newer = opened
    heading = _lines(
        _labelled("URI", node.uri),
        _labelled("Node UUID", node.uuid),
        _labelled("Priority", node.priority),
        _labelled("Disclosure", node.disclosure),
        f"Version: {node.version}, last edited {node.updated_at:%Y-%m-%d}" if node.pk else "",
    )
    listed = [_lines(f"- {child.uri} (priority: {child.priority})", _indented(child.snippet)) for child in children]
    return paragraphs(
        heading,
        NEWER_TWIN.format(uri=newer.uri, day=newer.written_at) if newer else "",
        node.content or "(empty)",
        _lines("Children:", *listed) if listed else "",
        _labelled("Glossary keywords", ", ".join(node.glossary)),
    )


def search_text(found: SearchResults) -> str:
    entries = [
        _lines(
            f"{number}. {result.uri} (priority: {result.priority}, score: {result.score:.2f})",
            _indented(_labelled("via", ", ".join(result.cues)), 3),
            _indented(result.snippet, 3) if result.content is None else _lines("   ---", result.content),
        )
        for number, result in enumerate(found.results, start=1)
    ]
    return paragraphs(
        *(entries or ["No memory matched. Try other words, or browse from lore_list_domains."]),
        f"Only keywords were searched: {found.degraded}" if found.degraded else "",
    )


def receipt_text(headline: str, receipt: Receipt, **terms: Sequence[str]) -> str:
    """Each keyword argument is a labelled list of glossary terms."""
    lists = (_labelled(name.replace("_", " ").capitalize(), ", ".join(values)) for name, values in terms.items())
    return paragraphs(_lines(headline, *lists), _lines(*receipt.warnings))


def _indented(text: str, spaces: int = 2) -> str:
    return " " * spaces + one_line(text) if text.strip() else ""
