"""Finding the memories that quote an error in the prompt, on whichever line it stands.

Only a few lines of a paste become asks, and they are doubted. Words in the same order are far stronger evidence than
words alone, so every line is looked up by its runs of words, and a memory that quotes one passes by rule.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from memories.index.lexicon import rarity
from memories.index.messages import PLAIN_WORDS, RUN_WORDS, run_keys, tells_of_trouble
from memories.index.retrieval import Scope, postings_of
from memories.index.words import stem, words

MAX_QUOTED_LINES = 3
MAX_GAP_WORDS = 6  # for a number, a name or a path that differs from one time to the next
WHOLE_SHARE = 0.75  # of the message as the memory has it
# A word weighs its rarity in the language, and a little more for standing in its place. Rarity in the library would
# not do: a project's errors are made of the project's own words.
WEIGHT_OF_PLACE = 0.15
# The first is for all of a message that itself tells of trouble, such as "folder not found".
LEAST_WEIGHT_IF_PLAIN, LEAST_WEIGHT = 1.2, 2.5
MIN_WORDS_OF_PART = 5
SHARE_OF_FULLEST = 0.6  # beside a memory that quotes a whole line, one that has only its commonplace end says nothing
FUNCTION_WORD_RARITY = 0.15
# The log-odds of the slightest quote, a score of 0.73, and how much of its ordinary log-odds orders those that tie.
QUOTED, TIE_BREAK = 1.0, 0.02


@dataclass(frozen=True)
class Quote:
    """What one memory has of one line."""

    words: list[str]
    keys: list[str]
    weight: float
    strength: float  # as a multiple of the least that counts


def quoted_lines(lines: Sequence[str], scope: Scope) -> dict[str, dict[int, Quote]]:
    """The few lines that are quoted most fully, each with its quotes by node id."""
    if len(lines) == 1 and not tells_of_trouble(lines[0]):
        return {}  # an everyday prompt, which is spared the query
    words_of = {line: words(line) for line in lines if tells_of_trouble(line) or PLAIN_WORDS.search(line)}
    keys_of = {line: run_keys(found) for line, found in words_of.items()}
    postings = postings_of({key for keys in keys_of.values() for key in keys}, scope)

    quoted: dict[str, dict[int, Quote]] = {}
    for line, keys in keys_of.items():
        impacts: dict[int, dict[int, float]] = defaultdict(dict)  # by node, and by the word at which the run starts
        for start, key in enumerate(keys):
            for node_id, impact in postings.get(key, ()):
                impacts[node_id][start] = impact
        in_trouble = bool(impacts and tells_of_trouble(line))
        quotes = {
            node_id: max(
                (_quote(words_of[line], keys, stretch, in_trouble) for stretch in _stretches(of_node)),
                key=lambda quote: quote.strength,
            )
            for node_id, of_node in impacts.items()
        }
        if strong := {node_id: quote for node_id, quote in quotes.items() if quote.strength >= 1}:
            least = SHARE_OF_FULLEST * _fullest(strong)
            quoted[line] = {node_id: quote for node_id, quote in strong.items() if quote.weight >= least}

    # An error that is logged again and again takes one place.
    by_quoters: dict[frozenset[int], str] = {}
    for line in sorted(quoted, key=lambda line: -_fullest(quoted[line])):
        by_quoters.setdefault(frozenset(quoted[line]), line)
    return {line: quoted[line] for line in list(by_quoters.values())[:MAX_QUOTED_LINES]}


def quote_part(log_odds: float, for_project: float, quote: Quote) -> float:
    """What it takes to show the memory, however long it is and whatever its rivals."""
    floor = QUOTED + math.log(quote.weight / LEAST_WEIGHT_IF_PLAIN) + for_project + TIE_BREAK * log_odds
    return max(floor - log_odds, 0)


def _fullest(quotes: Mapping[int, Quote]) -> float:
    return max(quote.weight for quote in quotes.values())


def _stretches(impacts: Mapping[int, float]) -> Iterator[dict[int, float]]:
    """Runs that lie far apart in a long line are not one quote."""
    stretch: dict[int, float] = {}
    for start, impact in impacts.items():
        if stretch and start - next(reversed(stretch)) > RUN_WORDS + MAX_GAP_WORDS:
            yield stretch
            stretch = {}
        stretch[start] = impact
    yield stretch


def _quote(line: Sequence[str], keys: Sequence[str], impacts: Mapping[int, float], in_trouble: bool) -> Quote:
    held = [line[at] for at in sorted({start + step for start in impacts for step in range(RUN_WORDS)})]
    by_key = {keys[start]: impact for start, impact in impacts.items()}
    terms = set(map(stem, held))
    weight = sum(rarity(term) + WEIGHT_OF_PLACE for term in terms)
    troubled = tells_of_trouble(" ".join(held))
    long = len(held) >= MIN_WORDS_OF_PART
    is_sentence = long and any(rarity(term) <= FUNCTION_WORD_RARITY for term in terms)  # unlike a path or a command
    if sum(by_key.values()) >= WHOLE_SHARE:
        least = LEAST_WEIGHT_IF_PLAIN if troubled else LEAST_WEIGHT if in_trouble or is_sentence else math.inf
    else:
        least = LEAST_WEIGHT if (troubled and long) or (in_trouble and is_sentence) else math.inf
    return Quote(held, list(by_key), weight, weight / least)
