"""The rules that a memory's fields must follow, and the advice that comes with a write."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from django.utils.translation import gettext as _

from memories.models import Node
from memories.uris import Uri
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
        raise Invalid(
            _("The content is %(size)s bytes, and the limit is 256 KB. Split it into child memories.")
            % {"size": f"{size:,}"}
        )
    if len(node.disclosure) > MAX_DISCLOSURE_CHARS:
        raise Invalid(
            _("The disclosure is over %(limit)s characters. Name one situation in one sentence.")
            % {"limit": f"{MAX_DISCLOSURE_CHARS:,}"}
        )
    if len(node.glossary) > MAX_GLOSSARY_TERMS:
        raise Invalid(
            _(
                "That makes %(count)s glossary terms, and the limit is %(limit)s. Keep those that people "
                "type, or split the memory."
            )
            % {"count": len(node.glossary), "limit": MAX_GLOSSARY_TERMS}
        )
    for term in node.glossary:
        if len(term) > MAX_TERM_CHARS:
            raise Invalid(
                _("The glossary term `%(term)s` is over %(limit)s characters. Use a few words.")
                % {"term": clip(term, 30), "limit": MAX_TERM_CHARS}
            )
    if not 0 <= node.priority <= MAX_PRIORITY:
        raise Invalid(
            _("Priority must be a whole number from 0 to %(limit)s. Ordinary memories have 2.")
            % {"limit": f"{MAX_PRIORITY:,}"}
        )


def cap_holders(priority: int) -> list[Uri]:
    return sorted(node.uri for node in Node.objects.filter(priority=priority).addresses() if not node.is_boot)


def check_caps(entering: Sequence[Node]) -> None:
    """Refuse if these nodes, which are new to their priority, would overfill it. Needs the library lock."""
    for priority, count in Counter(node.priority for node in entering if not node.is_boot).items():
        if priority not in PRIORITY_CAPS:
            continue
        holders = [str(uri) for uri in cap_holders(priority)]
        cap = PRIORITY_CAPS[priority]
        if len(holders) + count > cap:
            raise Invalid(
                _(
                    "Priority %(priority)s is full: %(count)s of %(cap)s places are taken. Use priority "
                    "%(default_priority)s, or first demote one of: %(names)s."
                )
                % {
                    "priority": priority,
                    "count": len(holders),
                    "cap": cap,
                    "default_priority": DEFAULT_PRIORITY,
                    "names": ", ".join(holders[:cap]),
                }
            )


def disclosure_warnings(disclosure: str) -> list[str]:
    if not disclosure.strip():
        return [_("This memory has no disclosure. Add one sentence that names the situation in which it matters.")]
    if SEVERAL_SITUATIONS.search(disclosure):
        return [_("The disclosure seems to list several situations. Keep one, and give each other its own memory.")]
    return []
