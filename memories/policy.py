"""The rules that a memory's fields must follow, and the advice that comes with a write."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from memories.models import Node
from wire.errors import Invalid
from wire.text import clip

DEFAULT_PRIORITY = 2
MAX_PRIORITY = 1_000_000
PRIORITY_CAPS = {0: 5, 1: 15}
MAX_CONTENT_BYTES = 256 * 1024
MAX_DISCLOSURE_CHARS = 1000
MAX_GLOSSARY_TERMS = 64
MAX_TERM_CHARS = 100

SEVERAL_SITUATIONS = re.compile(r"(?<![\w-])(?:or|as well as|and when)(?![\w-])|以及|或(?!许)", re.IGNORECASE)


def tidy_glossary(terms: Iterable[str]) -> list[str]:
    return sorted({term.strip() for term in terms} - {""})


def check_fields(node: Node) -> None:
    if (size := len(node.content.encode())) > MAX_CONTENT_BYTES:
        raise Invalid(f"The content is {size:,} bytes, and the limit is 256 KB. Split it into child memories.")
    if len(node.disclosure) > MAX_DISCLOSURE_CHARS:
        raise Invalid(
            f"The disclosure is over {MAX_DISCLOSURE_CHARS:,} characters. Name one situation in one sentence."
        )
    if len(node.glossary) > MAX_GLOSSARY_TERMS:
        raise Invalid(
            f"That makes {len(node.glossary)} glossary terms, and the limit is {MAX_GLOSSARY_TERMS}. "
            "Keep those that people type, or split the memory."
        )
    for term in node.glossary:
        if len(term) > MAX_TERM_CHARS:
            raise Invalid(f"The glossary term `{clip(term, 30)}` is over {MAX_TERM_CHARS} characters. Use a few words.")
    if not 0 <= node.priority <= MAX_PRIORITY:
        raise Invalid(f"Priority must be a whole number from 0 to {MAX_PRIORITY:,}. Ordinary memories have 2.")


def check_caps(entering: Sequence[Node]) -> None:
    """Refuse if these nodes, which are new to their priority, would overfill it. Needs the library lock."""
    for priority, count in Counter(node.priority for node in entering if not node.is_boot).items():
        if priority not in PRIORITY_CAPS:
            continue
        holders = [str(node.uri) for node in Node.objects.filter(priority=priority).addresses() if not node.is_boot]
        cap = PRIORITY_CAPS[priority]
        if len(holders) + count > cap:
            raise Invalid(
                f"Priority {priority} is full: {len(holders)} of {cap} places are taken. Use priority "
                f"{DEFAULT_PRIORITY}, or first demote one of: {', '.join(sorted(holders)[:cap])}."
            )


def disclosure_warnings(disclosure: str) -> list[str]:
    if not disclosure.strip():
        return ["This memory has no disclosure. Add one sentence that names the situation in which it matters."]
    if SEVERAL_SITUATIONS.search(disclosure):
        return ["The disclosure seems to list several situations. Keep one, and give each other its own memory."]
    return []
