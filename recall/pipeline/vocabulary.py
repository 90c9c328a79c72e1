"""How much each of a prompt's terms says."""

import math
from collections.abc import Iterable, Mapping, Sequence

from memories.index.lexicon import rarity
from memories.index.retrieval import term_counts
from memories.index.shelves import WRITTEN

# As if the library had this many more memories, so that in a new one a word is not common for being in two.
PHANTOM_MEMORIES = 30
# Docs are a large sample of their project's own language, in which an everyday word such as "lease" may be telling.
RARITY_POWER_IN_DOCS = 0.5


class Vocabulary:
    def __init__(self, shelves: Sequence[str] = (WRITTEN,)) -> None:
        self._shelves = shelves
        self._rarity_power = 1 if WRITTEN in shelves else RARITY_POWER_IN_DOCS
        self.library_size = 0
        self.counts: dict[str, int] = {}
        self.weights: dict[str, float] = {}

    @property
    def smallness(self) -> float:
        """1 for an empty library, and near 0 for one of a thousand."""
        return PHANTOM_MEMORIES / (PHANTOM_MEMORIES + self.library_size)

    def learn(self, terms: Iterable[str]) -> None:
        if new := set(terms) - self.counts.keys():
            self.library_size, found = term_counts(new, self._shelves)
            for term in new:
                self.counts[term] = found.get(term, 0)
                self.weights[term] = self.weight(term)

    def discount(self, surplus: Mapping[str, int]) -> None:
        """A word is no commoner for one sentence having been saved five times."""
        for term in surplus.keys() & self.counts.keys():
            self.counts[term] = max(self.counts[term] - surplus[term], 1)
            self.weights[term] = self.weight(term)

    def weight(self, term: str) -> float:
        """Rare in the language and rare in this library: from 0 to 1, at any size of library."""
        size = self.library_size + PHANTOM_MEMORIES + 1
        in_library = math.log(size / (max(self.counts.get(term, 0), 1) + 0.5)) / math.log(size / 1.5)
        return math.pow(rarity(term), self._rarity_power) * in_library
