"""A node's words, as recall reads them."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from memories.index.words import HAN, squeezed, stem, terms, words
from memories.models import Memory

TERMS_RECIPE = 2  # raise it when a node would get other terms: every server then indexes them again by itself

# BM25 (Robertson and Zaragoza, 2009), with a constant for the mean length so that no write changes another's postings.
K1, B, USUAL_LENGTH = 1.2, 0.75, 60
MIN_TYPO_CHARS = 5
HAN_PAIR = re.compile(r"(?=([\u3400-\u9fff]{2}))")


class GlossaryEntry(NamedTuple):
    text: str
    words: list[str]
    terms: list[str]
    phrase: str  # a Chinese entry is also looked for as it stands


class NodeTerms(NamedTuple):
    text: frozenset[str]  # the terms of its path, disclosure and content
    length: int  # of those; without the glossary, so that adding a term there dilutes nothing
    glossary: list[GlossaryEntry]
    examples: Sequence[frozenset[str]] = ()  # like the glossary, in no count or length

    @classmethod
    def from_columns(cls, terms: str, length: int, glossary: str, examples: str = "") -> "NodeTerms":
        entries = list(map(GlossaryEntry._make, json.loads(glossary)))
        taught = [frozenset(line.split()) for line in examples.split("\n")] if examples else ()
        return cls(frozenset(terms.split()), length, entries, taught)

    def as_columns(self) -> dict[str, Any]:
        glossary = json.dumps(self.glossary, ensure_ascii=False)
        examples = "\n".join(" ".join(sorted(example)) for example in self.examples)
        return {"terms": " ".join(sorted(self.text)), "length": self.length, "glossary": glossary, "examples": examples}

    @property
    def glossary_terms(self) -> set[str]:
        return {term for entry in self.glossary for term in entry.terms}


def read_terms(memory: Memory) -> tuple[NodeTerms, dict[str, float]]:
    """Its terms, and its postings: every key under which keyword retrieval finds it, and how strongly."""
    counts = Counter(terms(f"{re.sub('[/_]', ' ', memory.path)}\n{memory.disclosure}\n{memory.content}"))
    node = NodeTerms(
        frozenset(counts),
        counts.total(),
        [entry for entry in map(_entry, memory.glossary) if entry.terms],
        tuple(frozenset(found) for found in map(terms, memory.examples) if found),
    )
    in_glossary, damping = node.glossary_terms, K1 * (1 - B + B * node.length / USUAL_LENGTH)
    counts.update(in_glossary)
    impacts = {term: count * (K1 + 1) / (count + damping) + (term in in_glossary) for term, count in counts.items()}
    guesses = [key for entry in node.glossary for word in entry.words for key in typo_keys(word)]
    guesses += [key for entry in node.glossary for key in phrase_keys(entry.phrase)[:1]]
    return node, dict.fromkeys([*guesses, *map(example_key, node.examples)], 1.0) | impacts


def example_key(distinct_terms: Iterable[str]) -> str:
    """One key for all of an example's words: a repeat always finds its memory, and no other prompt does by them."""
    return "~" + hashlib.blake2b(" ".join(sorted(distinct_terms)).encode(), digest_size=8).hexdigest()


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
