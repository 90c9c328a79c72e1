"""Which of an ask's words a memory has: the same word, a related one, or a glossary term with a slip in it."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import OSA

from memories.index import lexicon
from memories.index.node_terms import MIN_TYPO_CHARS, GlossaryEntry, NodeTerms, example_key, phrase_keys, typo_keys
from memories.index.words import squeezed, stem
from recall.pipeline.asks import Ask
from recall.pipeline.vocabulary import Vocabulary

MAX_POSTING_TERMS = 12
MAX_RELATED_TERMS = 24
MAX_ODD_WORDS = 4
GUESS_WEIGHT = 0.5  # in retrieval, of a key that only may lead to a match
SURE_WEIGHT = 1000.0  # and of one that only a memory has which was taught this very ask, or quotes it
COMPOUND_STRENGTH = 0.8
MIN_CUE_WEIGHT = 0.2
SLIGHTEST_DIFFERENCE = 0.01  # the commonest words weigh nothing, yet an ask that differs in them is no exact repeat


class Match(NamedTuple):
    covered: float  # the weight of the ask's terms that the memory has; a related word counts in part
    glossary: float  # the weight of the best glossary entry that the ask holds whole
    entries: list[GlossaryEntry]  # those entries, best first
    terms: frozenset[str]  # the ask's terms that the memory has as they are
    likely: float = 0  # what its likely prompts add to `covered`
    likely_terms: frozenset[str] = frozenset()  # and to `terms`


class Matcher:
    def __init__(self, ask: Ask, vocabulary: Vocabulary) -> None:
        self.ask, self._vocabulary = ask, vocabulary
        self.weights = {term: vocabulary.weights[term] for term in ask.spellings}
        self.smallness = vocabulary.smallness
        self._squeezed = squeezed(ask.text)
        # Only a word that neither the language nor the library knows can be a slip: "form" is not "from".
        self._odd = {
            term: word
            for term, word in ask.spellings.items()
            if typo_keys(word) and not lexicon.is_known(term) and not vocabulary.counts[term]
        }
        self._stands_for: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for term in self.weights:
            for other, strength in lexicon.related(term).items():
                self._stands_for[other].append((term, strength))
        for first, second in pairwise(ask.words):  # "sign in" may stand for "login", and "work tree" for "worktree"
            pair, joined = (stem(first), stem(second)), stem(first + second)
            for other, strength in {**lexicon.related(" ".join(pair)), joined: COMPOUND_STRENGTH}.items():
                self._stands_for[other] += [(term, strength) for term in pair]
        self._terms, self._stand_ins = frozenset(self.weights), frozenset(self._stands_for)
        self._sought = self._terms | self._stand_ins

    def posting_keys(self, quoted_keys: Iterable[str], *, related: bool) -> dict[str, float]:
        """With no vector to find a memory in other words or the other language, `related` words have to."""
        unstored = {term: weight for term, weight in self.weights.items() if not self._vocabulary.counts[term]}
        slips = [key for word in list(self._odd.values())[:MAX_ODD_WORDS] for key in typo_keys(word)]
        guesses = dict.fromkeys(slips + phrase_keys(self._squeezed), GUESS_WEIGHT)
        guesses |= dict.fromkeys([example_key(self.weights), *quoted_keys], SURE_WEIGHT)
        if related:
            self._vocabulary.learn(self._stands_for)
            stand_ins = {
                other: GUESS_WEIGHT * max(self.weights[term] * strength for term, strength in meant)
                for other, meant in self._stands_for.items()
            }
            guesses |= self._heaviest_stored(stand_ins, MAX_RELATED_TERMS)
        # A term that no content has may still be in a glossary, and costs next to nothing to look up.
        return guesses | unstored | self._heaviest_stored(self.weights, MAX_POSTING_TERMS)

    def match(self, node: NodeTerms) -> Match:
        held = (self._sought & node.text) | (self._sought & node.glossary_terms)
        slips = self._slips(node) if self._odd else ()
        present = self._terms | {intended for _, intended in slips} if slips else self._terms
        found = [
            (sum(map(self._vocabulary.weight, entry.terms)), entry)
            for entry in node.glossary
            if present.issuperset(entry.terms) or (entry.phrase and entry.phrase in self._squeezed)
        ]
        found.sort(reverse=True)
        slipped = [term for term, _ in slips]
        covered = self.weight_covered(held, slipped)
        foreseen = self._sought.intersection(node.likely.split()) - held
        return Match(
            covered=covered,
            glossary=found[0][0] if found else 0,
            entries=[entry for _, entry in found],
            terms=held & self._terms,
            likely=max(self.weight_covered(held | foreseen, slipped) - covered, 0) if foreseen else 0,
            likely_terms=foreseen & self._terms,
        )

    def weight_covered(self, held: frozenset[str], slipped: Iterable[str] = ()) -> float:
        strengths = dict.fromkeys([*(held & self._terms), *slipped], 1.0)
        for other in held & self._stand_ins:
            for term, strength in self._stands_for[other]:
                strengths[term] = max(strength, strengths.get(term, 0))
        return sum(self.weights[term] * strength for term, strength in strengths.items())

    def overlap(self, example: frozenset[str]) -> float:
        """The share of the weight of their terms that the ask and an example both have."""
        if example == self.weights.keys():
            return 1
        shared = sum(weight for term, weight in self.weights.items() if term in example)
        apart = sum(map(self._vocabulary.weight, example.symmetric_difference(self.weights)))
        return shared / (shared + apart + SLIGHTEST_DIFFERENCE)

    def cues(self, match: Match) -> list[str]:
        """What really matched, most telling first, with no word given twice."""
        in_entries = {term for entry in match.entries for term in entry.terms}
        held = match.terms | match.likely_terms
        telling = [term for term in self.weights if term in held and self.weights[term] >= MIN_CUE_WEIGHT]
        telling.sort(key=self.weights.__getitem__, reverse=True)
        spelt = [self.ask.spellings[term] for term in telling if term not in in_entries]
        entries = [entry.text for entry in match.entries]
        return entries + [
            word for word in spelt if not any(word != other and word in other for other in spelt + entries)
        ]

    def _heaviest_stored(self, weights: dict[str, float], count: int) -> dict[str, float]:
        stored = filter(self._vocabulary.counts.__getitem__, weights)
        return {term: weights[term] for term in heapq.nlargest(count, stored, key=weights.__getitem__)}

    def _slips(self, node: NodeTerms) -> set[tuple[str, str]]:
        """Odd terms of the ask, each with a glossary term that it is one slip away from."""
        return {
            (term, intended_term)
            for term, word in self._odd.items()
            for entry in node.glossary
            for intended, intended_term in zip(entry.words, entry.terms, strict=True)
            if len(intended) >= MIN_TYPO_CHARS and OSA.distance(word, intended, score_cutoff=1) <= 1
        }
