"""A node's words, as recall reads them."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from pydantic_core import from_json

from memories.index.messages import message_postings
from memories.index.views import text_digest
from memories.index.words import HAN, squeezed, stem, terms, words
from memories.models import Memory

TERMS_RECIPE = 3  # raise it when a node would get other terms: every server then indexes them again by itself

# BM25 (Robertson and Zaragoza, 2009), with a constant for the mean length so that no write changes another's postings.
K1, B, USUAL_LENGTH = 1.2, 0.75, 60
MIN_TYPO_CHARS = 5
MIN_COMPARED_TERMS = 3  # "Yes." or "8080" means something else under each title
NO_WORDING = 0
LONE_HEADING = re.compile(r"#{1,6} (.*)")
HAN_PAIR = re.compile(r"(?=([\u3400-\u9fff]{2}))")


class GlossaryEntry(NamedTuple):
    text: str
    words: list[str]
    terms: list[str]
    phrase: str  # a Chinese entry is also looked for as it stands


@dataclass(slots=True)
class NodeTerms:
    """The columns of `StoredTerms`. They stay text, and are cut up for a moment when they are needed.

    Keeping the sets of two dozen candidates is slower, since each of their strings then needs fresh memory.
    """

    terms: str  # of its path, disclosure and content
    length: int  # of those; without the glossary, so that adding a term there dilutes nothing
    glossary: str
    examples: str  # like the glossary, in no count or length
    labels: str  # the terms that only its path or disclosure has
    wording: int | None  # None until an upgrade has indexed it again
    likely: str  # in no count or length either
    is_empty: bool = field(init=False)
    copy_key: int | None = field(init=False)  # what it has in common with its copies, if it says enough to have any

    def __post_init__(self) -> None:
        self.is_empty = self.wording == NO_WORDING
        says_enough = _count(self.terms) - _count(self.labels) >= MIN_COMPARED_TERMS
        self.copy_key = self.wording if says_enough and not self.is_empty else None

    def as_columns(self) -> dict[str, Any]:
        return {column.name: getattr(self, column.name) for column in fields(self) if column.init}

    def text(self) -> set[str]:
        return set(self.terms.split())

    def content(self) -> set[str]:
        terms = self.text()
        terms.difference_update(self.labels.split())
        return terms

    def entries(self) -> list[GlossaryEntry]:
        return [GlossaryEntry(*entry) for entry in from_json(self.glossary)]

    def of_examples(self) -> list[set[str]]:
        return [set(line.split()) for line in self.examples.splitlines()]


def read_terms(memory: Memory, likely_prompts: Sequence[str] = ()) -> tuple[NodeTerms, dict[str, float]]:
    """Its terms, and its postings: every key under which keyword retrieval finds it, and how strongly."""
    labels, content = terms(f"{re.sub('[/_]', ' ', memory.path)}\n{memory.disclosure}"), terms(memory.content)
    counts, entries = Counter(labels + content), [entry for entry in map(_entry, memory.glossary) if entry.terms]
    node = NodeTerms(
        _line(counts),
        counts.total(),
        json.dumps(entries, ensure_ascii=False),
        _lines(memory.examples),
        _line(set(labels).difference(content)),
        wording_of(memory),
        _lines(likely_prompts),
    )
    in_glossary = {term for entry in entries for term in entry.terms}
    damping = K1 * (1 - B + B * node.length / USUAL_LENGTH)
    counts.update([*in_glossary, *node.likely.split()])
    impacts = {term: count * (K1 + 1) / (count + damping) + (term in in_glossary) for term, count in counts.items()}
    guesses = [key for entry in entries for word in entry.words for key in typo_keys(word)]
    guesses += [key for entry in entries for key in phrase_keys(entry.phrase)[:1]]
    quoted = message_postings(memory.disclosure) | message_postings(memory.content)
    return node, dict.fromkeys([*guesses, *map(example_key, node.of_examples())], 1.0) | impacts | quoted


def wording_of(memory: Memory) -> int:
    """The same for contents that differ only in case, spacing or a last full stop."""
    heading = LONE_HEADING.fullmatch(memory.content.strip())
    if heading and set(terms(heading[1])) <= set(terms(memory.uri.title)):
        return NO_WORDING
    text = " ".join(memory.content.lower().split()).rstrip(".。")
    return text_digest(text) if text else NO_WORDING


def example_key(distinct_terms: Iterable[str]) -> str:
    """One key for all of an example's words: a repeat always finds its memory, and no other prompt does by them."""
    return "~" + hashlib.blake2b(_line(distinct_terms).encode(), digest_size=8).hexdigest()


def typo_keys(word: str) -> list[str]:
    """One slip leaves a word's first or last three letters as they were, unless it is in the middle of a short one."""
    return (
        [f"<{word[:3]}", f"{word[-3:]}>"] if len(word) >= MIN_TYPO_CHARS and word.isascii() and word.isalpha() else []
    )


def phrase_keys(text: str) -> list[str]:
    return [f"={pair}" for pair in dict.fromkeys(HAN_PAIR.findall(text))]


def _line(distinct_terms: Iterable[str]) -> str:
    return " ".join(sorted(distinct_terms))


def _count(line: str) -> int:
    return line.count(" ") + 1 if line else 0


def _lines(prompts: Iterable[str]) -> str:
    return "\n".join(_line(set(found)) for found in map(terms, prompts) if found)


def _entry(text: str) -> GlossaryEntry:
    found = list(dict.fromkeys(words(text)))
    phrase = squeezed(text) if HAN.search(text) and len(text) > 1 else ""
    return GlossaryEntry(text, found, [stem(word) for word in found], phrase)
