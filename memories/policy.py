"""The rules that a memory's fields must follow, and the advice that comes with a write."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from common.docs import MAX_PATH_CHARS, MAX_PATHS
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
MAX_LIKELY_PROMPTS = 8


def tidy_glossary(terms: Iterable[str]) -> list[str]:
    return sorted({term.strip() for term in terms} - {""})


def tidy_prompts(prompts: Iterable[str]) -> list[str]:
    """Oldest first, each on one line."""
    return list(dict.fromkeys(filter(None, map(one_line, prompts))))


class ListRule(NamedTuple):
    tidy: Callable[[Iterable[str]], list[str]]
    max_items: int
    max_chars: int
    too_many: Any  # a lazy message, as is the next
    too_long: Any


# A memory's list fields. Writes, limits, the check for credentials, history, undo and merges all go by this table.
LISTS = {
    "glossary": ListRule(
        tidy_glossary,
        MAX_GLOSSARY_TERMS,
        MAX_TERM_CHARS,
        gettext_lazy(
            "That makes %(count)s glossary terms, and the limit is %(limit)s. Keep those that people "
            "type, or split the memory."
        ),
        gettext_lazy("The glossary term `%(item)s` is over %(limit)s characters. Use a few words."),
    ),
    "examples": ListRule(
        tidy_prompts,
        MAX_EXAMPLES,
        MAX_EXAMPLE_CHARS,
        gettext_lazy("That makes %(count)s examples, and the limit is %(limit)s. Remove some, or split the memory."),
        gettext_lazy(
            "The example `%(item)s` is over %(limit)s characters. Keep only the sentence that holds the request."
        ),
    ),
    "likely_prompts": ListRule(
        tidy_prompts,
        MAX_LIKELY_PROMPTS,
        MAX_EXAMPLE_CHARS,
        gettext_lazy("That makes %(count)s likely prompts, and the limit is %(limit)s. Keep those that differ most."),
        gettext_lazy("The likely prompt `%(item)s` is over %(limit)s characters. Use one short sentence."),
    ),
    "paths": ListRule(
        tidy_prompts,
        MAX_PATHS,
        MAX_PATH_CHARS,
        gettext_lazy("That makes %(count)s paths, and the limit is %(limit)s. Use wider globs, such as `src/**`."),
        gettext_lazy("The path `%(item)s` is over %(limit)s characters. Use a shorter glob."),
    ),
}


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
    for name, rule in LISTS.items():
        items = getattr(node, name)
        if len(items) > rule.max_items:
            raise Invalid(rule.too_many % {"count": len(items), "limit": rule.max_items})
        for item in items:
            if len(item) > rule.max_chars:
                raise Invalid(rule.too_long % {"item": clip(item, 30), "limit": rule.max_chars})
    if not 0 <= node.priority <= MAX_PRIORITY:
        raise Invalid(
            _("Priority must be a whole number from 0 to %(limit)s. Ordinary memories have 2.")
            % {"limit": f"{MAX_PRIORITY:,}"}
        )


def check_no_credentials(node: Node, written: Collection[str]) -> None:
    """A memory is handed to every later agent, and to whatever model each of them uses."""
    texts = {"content": node.content, "disclosure": node.disclosure}
    texts |= {name: "\n".join(getattr(node, name)) for name in LISTS}
    for name in texts.keys() & written:
        if found := next((each for each in credentials_in(texts[name]) if each.unmistakable), None):
            raise Invalid(
                _(
                    "Line %(line)s of the %(field)s holds a credential (%(kind)s), so nothing was saved. "
                    "Say where it is kept instead, or use a placeholder such as `<password>`."
                )
                % {"line": texts[name].count("\n", 0, found.start) + 1, "field": name, "kind": found.kind}
            )
