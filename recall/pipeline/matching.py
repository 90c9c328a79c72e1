"""Which of an ask's words a memory has: the same word, a related one, or a glossary term with a slip in it."""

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
NOTHING = frozenset[str]()

Related = tuple[tuple[str, ...], dict[str, float]]  # a term or two of the ask, and the words that stand for them


class Match(NamedTuple):
    covered: float  # the weight of the ask's terms that the memory has; a related word counts in part
    glossary: float  # the weight of the best glossary entry that the ask holds whole
    entries: list[GlossaryEntry]  # those entries, best first
    terms: frozenset[str]  # the ask's terms that the memory has as they are
    in_text: frozenset[str]  # and not only in its glossary
    likely: float = 0  # what its likely prompts add to `covered`
    likely_terms: frozenset[str] = NOTHING  # and to `terms`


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
            if not vocabulary.counts[term] and typo_keys(word) and not lexicon.is_known(term)
        }
        # A prompt has hundreds of related words, and its candidates only a few of them.
        self._related: list[Related] = [((term,), lexicon.related(term)) for term in self.weights]
        for first, second in pairwise(ask.words):  # "sign in" may stand for "login", and "work tree" for "worktree"
            pair = (stem(first), stem(second))
            others = lexicon.look_up_related(" ".join(pair))  # pairs seldom come again, and would flush the cache
            others[stem(first + second)] = COMPOUND_STRENGTH
            self._related.append((pair, others))
        self._meant: dict[str, list[tuple[str, float]]] = {}
        self._terms = frozenset(self.weights)
        self._stand_ins = frozenset[str]().union(*[others for _, others in self._related])
        self._sought = self._stand_ins | self._terms

    def posting_keys(self, quoted_keys: Iterable[str], *, related: bool) -> dict[str, float]:
        """With no vector to find a memory in other words or the other language, `related` words have to."""
        unstored = {term: weight for term, weight in self.weights.items() if not self._vocabulary.counts[term]}
        slips = [key for word in list(self._odd.values())[:MAX_ODD_WORDS] for key in typo_keys(word)]
        guesses = dict.fromkeys(slips + phrase_keys(self._squeezed), GUESS_WEIGHT)
        guesses |= dict.fromkeys([example_key(self.weights), *quoted_keys], SURE_WEIGHT)
        if related:
            self._vocabulary.learn(self._stand_ins)
            stand_ins = {
                other: GUESS_WEIGHT * max(self.weights[term] * strength for term, strength in self._meant_by(other))
                for _, others in self._related
                for other in others
                if self._vocabulary.counts[other]
            }
            guesses |= self._heaviest_stored(stand_ins, MAX_RELATED_TERMS)
        # A term that no content has may still be in a glossary, and costs next to nothing to look up.
        return guesses | unstored | self._heaviest_stored(self.weights, MAX_POSTING_TERMS)

    def match(self, node: NodeTerms) -> Match:
        held = written = self._sought.intersection(node.terms.split())
        glossary, present, slipped = node.entries(), self._terms, NOTHING
        if self._odd and (slips := self._slips(glossary)):
            present, slipped = present.union(meant for _, meant in slips), frozenset(term for term, _ in slips)
        found = []
        for entry in glossary:
            held |= self._sought.intersection(entry.terms)
            if present.issuperset(entry.terms) or (entry.phrase and entry.phrase in self._squeezed):
                found.append((sum(map(self._vocabulary.weight, entry.terms)), entry))
        found.sort(reverse=True)
        best, entries = (found[0][0], [entry for _, entry in found]) if found else (0, [])
        covered, terms, in_text = self.weight_covered(held, slipped), held & self._terms, written & self._terms
        if node.likely and (foreseen := self._sought.intersection(node.likely.split()) - held):
            likely = max(self.weight_covered(held | foreseen, slipped) - covered, 0)
            return Match(covered, best, entries, terms, in_text, likely, foreseen & self._terms)
        return Match(covered, best, entries, terms, in_text)

    def weight_covered(self, held: frozenset[str], slipped: frozenset[str] = NOTHING) -> float:
        whole = (held & self._terms) | slipped
        strengths: dict[str, float] = {}
        for other in held & self._stand_ins:
            for term, strength in self._meant_by(other):
                if term not in whole and (term not in strengths or strength > strengths[term]):
                    strengths[term] = strength
        covered = sum(map(self.weights.__getitem__, whole))
        for term, strength in strengths.items():
            covered += self.weights[term] * strength
        return covered

    def overlap(self, example: set[str]) -> float:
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

    def _meant_by(self, other: str) -> list[tuple[str, float]]:
        """The ask's terms that a related word stands for, and how well."""
        if other not in self._meant:
            self._meant[other] = [(term, of[other]) for terms, of in self._related if other in of for term in terms]
        return self._meant[other]

    def _heaviest_stored(self, weights: dict[str, float], count: int) -> dict[str, float]:
        stored = sorted(filter(self._vocabulary.counts.__getitem__, weights), key=weights.__getitem__, reverse=True)
        return {term: weights[term] for term in stored[:count]}

    def _slips(self, glossary: Iterable[GlossaryEntry]) -> set[tuple[str, str]]:
        """Odd terms of the ask, each with a glossary term that it is one slip away from."""
        return {
            (term, intended_term)
            for term, word in self._odd.items()
            for entry in glossary
            for intended, intended_term in zip(entry.words, entry.terms, strict=True)
            if len(intended) >= MIN_TYPO_CHARS and OSA.distance(word, intended, score_cutoff=1) <= 1
        }
