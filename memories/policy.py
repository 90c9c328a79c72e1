"""The rules that a memory's fields must follow, and the advice that comes with a write."""

from collections.abc import Collection, Iterable

from django.utils.translation import gettext as _

from common.errors import Invalid
from common.text import clip, one_line
from credentials.spotting import credentials_in
from memories.models import Node

DEFAULT_PRIORITY = 2
MAX_PRIORITY = 1_000_000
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
