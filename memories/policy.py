"""The rules that a memory's fields must follow, and the advice that comes with a write."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from django.utils.translation import gettext as _

from memories.models import Node
from memories.uris import Uri
from wire.credentials import credentials_in
from wire.errors import Invalid
from wire.text import clip, one_line

DEFAULT_PRIORITY = 2
MAX_PRIORITY = 1_000_000
PRIORITY_CAPS = {0: 5, 1: 15}
MAX_CONTENT_BYTES = 256 * 1024
MAX_DISCLOSURE_CHARS = 1000
MAX_GLOSSARY_TERMS = 64
MAX_TERM_CHARS = 100
MAX_EXAMPLES = 32
MAX_EXAMPLE_CHARS = 500  # more than recall ever looks up at once


def tidy_glossary(terms: Iterable[str]) -> list[str]:
    return sorted({term.strip() for term in terms} - {""})


def tidy_examples(prompts: Iterable[str]) -> list[str]:
    """Oldest first, each on one line."""
    return list(dict.fromkeys(filter(None, map(one_line, prompts))))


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
    if len(node.examples) > MAX_EXAMPLES:
        raise Invalid(
            _("That makes %(count)s examples, and the limit is %(limit)s. Remove some, or split the memory.")
            % {"count": len(node.examples), "limit": MAX_EXAMPLES}
        )
    for example in node.examples:
        if len(example) > MAX_EXAMPLE_CHARS:
            raise Invalid(
                _("The example `%(example)s` is over %(limit)s characters. Keep the sentence that asks.")
                % {"example": clip(example, 30), "limit": MAX_EXAMPLE_CHARS}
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


def check_no_credentials(node: Node, written: Collection[str]) -> None:
    """A memory is handed to every later agent, and to whatever model each of them uses."""
    texts = {
        "content": node.content,
        "disclosure": node.disclosure,
        "glossary": "\n".join(node.glossary),
        "examples": "\n".join(node.examples),
    }
    for name in texts.keys() & written:
        if found := next((each for each in credentials_in(texts[name]) if each.unmistakable), None):
            raise Invalid(
                _(
                    "Line %(line)s of the %(field)s holds a credential (%(kind)s), so nothing was saved. "
                    "Say where it is kept instead, or use a placeholder such as `<password>`."
                )
                % {"line": texts[name].count("\n", 0, found.start) + 1, "field": name, "kind": found.kind}
            )
