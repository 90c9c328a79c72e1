"""What is known of words in general: how common each is, and which others mean nearly the same.

`python -m fitting lexicon` makes the file. It is the same for every embedding model, and also serves without one.
"""

import lzma
from functools import cache, lru_cache
from pathlib import Path

from memories.index.packed import PackedTable
from memories.index.scripts import piece_zipf

LEXICON_FILE = Path(__file__).parent / "data" / "lexicon.tsv.xz"
# The Zipf scale is the logarithm of a word's frequency per thousand million words.
RAREST_ZIPF, COMMONEST_ZIPF, SMALL_NUMBER_ZIPF = 3.0, 6.5, 5.0
MIN_RARITY = 0.02
STRENGTHS = {str(digit): (digit + 1) / 10 for digit in range(10)}


def is_known(term: str) -> bool:
    return entries().get(term) is not None


@lru_cache(maxsize=10_000)
def rarity(term: str) -> float:
    """From 0.02 for "the" to 1 for a word seen less than once in a million."""
    if term.isdigit() and len(term) < 3:
        zipf = SMALL_NUMBER_ZIPF
    else:
        zipf = float(entry[:3]) if (entry := entries().get(term)) else piece_zipf(term) or RAREST_ZIPF
    return min(1.0, max(MIN_RARITY, (COMMONEST_ZIPF - zipf) / (COMMONEST_ZIPF - RAREST_ZIPF)))


def look_up_related(term: str) -> dict[str, float]:
    """The synonyms and translations of a term or of two terms with a space between, each with a strength of up to 1."""
    entry = entries().get(term)
    return {pair[1:]: STRENGTHS[pair[0]] for pair in entry.split()[1:]} if entry else {}


related = lru_cache(maxsize=2000)(look_up_related)


@cache
def entries() -> PackedTable:
    """A line is a term, a tab, its Zipf value, and related terms, each after a digit for its strength."""
    with lzma.open(LEXICON_FILE) as lines:
        return PackedTable(lines)
