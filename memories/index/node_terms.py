"""A node's words, as recall reads them."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from memories.index.words import HAN, squeezed, stem, terms, words
from memories.models import Memory

TERMS_RECIPE = 1  # raise it when a node would get other terms: every server then indexes them again by itself

# BM25 (Robertson and Zaragoza, 2009), with a constant for the mean length so that no write changes another's postings.
K1, B, USUAL_LENGTH = 1.2, 0.75, 60
MIN_TYPO_CHARS = 5
HAN_PAIR = re.compile(r"(?=([\u3400-\u9fff]{2}))")


class GlossaryEntry(NamedTuple):
    text: str
    words: list[str]
    terms: list[str]
    phrase: str  # a Chinese entry is also looked for as it stands


@dataclass(frozen=True)
class NodeTerms:
    counts: dict[str, int]  # in the path, disclosure and content
    glossary: list[GlossaryEntry]

    @classmethod
    def of(cls, memory: Memory) -> "NodeTerms":
        counts = Counter(terms(f"{re.sub('[/_]', ' ', memory.path)}\n{memory.disclosure}\n{memory.content}"))
        return cls(dict(counts), [entry for entry in map(_entry, memory.glossary) if entry.terms])

    @classmethod
    def from_json(cls, data: list[Any]) -> "NodeTerms":
        return cls(data[0], [GlossaryEntry(*entry) for entry in data[1]])

    def as_json(self) -> list[Any]:
        return [self.counts, self.glossary]

    @cached_property
    def length(self) -> int:
        """Without the glossary, so that adding a term there dilutes nothing."""
        return sum(self.counts.values())

    @cached_property
    def glossary_terms(self) -> set[str]:
        return {term for entry in self.glossary for term in entry.terms}

    def impact(self, term: str) -> float:
        count = self.counts.get(term, 0) + (term in self.glossary_terms)
        return count * (K1 + 1) / (count + K1 * (1 - B + B * self.length / USUAL_LENGTH))

    def postings(self) -> dict[str, float]:
        """Everything under which keyword retrieval finds the node, and how strongly."""
        keys = [key for entry in self.glossary for word in entry.words for key in typo_keys(word)]
        keys += [key for entry in self.glossary for key in phrase_keys(entry.phrase)[:1]]
        own = self.counts.keys() | self.glossary_terms
        return dict.fromkeys(keys, 1.0) | {term: self.impact(term) + (term in self.glossary_terms) for term in own}


def typo_keys(word: str) -> list[str]:
    """One slip leaves a word's first or last three letters as they were, unless it is in the middle of a short one."""
    return (
        [f"<{word[:3]}", f"{word[-3:]}>"] if len(word) >= MIN_TYPO_CHARS and word.isascii() and word.isalpha() else []
    )


def phrase_keys(text: str) -> list[str]:
    return [f"={pair}" for pair in dict.fromkeys(HAN_PAIR.findall(text))]


def _entry(text: str) -> GlossaryEntry:
    found = list(dict.fromkeys(words(text)))
    phrase = squeezed(text) if HAN.search(text) and len(text) > 1 else ""
    return GlossaryEntry(text, found, [stem(word) for word in found], phrase)
