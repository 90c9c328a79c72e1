"""The memories that are about a failure: those that quote its error, and those that share its rare words."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from common.tool_calls import ToolCall
from memories.index.messages import tells_of_trouble
from memories.index.retrieval import Scope, postings_of
from memories.index.words import stem, terms, words
from memories.models import Node
from recall.pipeline.quotes import Quote, quote_part, quoted_lines
from recall.pipeline.vocabulary import Vocabulary
from recall.tools.leads import Lead, Reason, nodes_with

WEIGHTS_FILE = Path(__file__).parent / "data" / "weights.json"
CANDIDATES = 24
MAX_READ_CHARS = 8000  # of a memory
# The command alone is no evidence: docs that show how to run the tests would answer every test that fails.
LEAST_ERROR_WORDS, LEAST_PAIRS = 1.0, 0.25
TELLING = 0.5  # the weight of a word
# What any slip of the fingers prints.
COMMONPLACES = (
    "no such file or directory|command not found|failed with exit code|exit code|exit status|is not defined"
    "|object has no attribute|invalid syntax|AssertionError|AttributeError|NameError|SyntaxError|TypeError"
)
COMMONPLACE_WORDS = frozenset(words(COMMONPLACES))
# And paths, of which a traceback has the same ones for every failure.
UNTELLING = re.compile(rf"(?i:{COMMONPLACES})|(?<![\w.~:-])[\w.~:-]*+[/\\][\w./\\:@~-]+")


class Signs(NamedTuple):
    """What a failure and a memory have in common. Each word counts by its weight."""

    keywords: float  # BM25 over the command and its output
    error_words: float  # on the lines that tell of trouble
    pairs: float  # of words that stand side by side in both
    coverage: float  # the share of the call that the memory has
    quote: float


class Sharer(NamedTuple):
    node: Node
    signs: Signs
    cues: list[str]


def by_quote(call: ToolCall, scope: Scope) -> Iterator[Lead]:
    """For written memories, which are few and deliberate. A commonplace needs one more word to bear it out."""
    quotes = _quotes(call, scope)
    for node in nodes_with(quotes):
        quote = quotes[node.pk]
        if COMMONPLACE_WORDS.issuperset(quote.words):
            rest = set(terms("\n".join([call.command, *call.lines]))).difference(map(stem, COMMONPLACE_WORDS))
            shared, vocabulary = rest & _read(node)[0], Vocabulary()
            vocabulary.learn(shared)
            if not any(vocabulary.weights[term] >= TELLING for term in shared):
                continue
        yield Lead(node, Reason.QUOTE, quote_part(0, 0, quote), [" ".join(w for w in quote.words if "_" not in w)])


def by_words(call: ToolCall, scope: Scope) -> Iterator[Lead]:
    weights = fitted_weights()
    for node, signs, cues in sharers(call, scope):
        log_odds = weights["intercept"] + sum(weights[name] * value for name, value in signs._asdict().items())
        yield Lead(node, Reason.WORDS, log_odds, cues)


def sharers(call: ToolCall, scope: Scope) -> Iterator[Sharer]:
    if not call.lines:
        return
    lines = [
        [word for word in words(UNTELLING.sub(" ", line)) if len(word) > 2 or not word.isdigit()] for line in call.lines
    ]
    spellings = {stem(word): word for line in [words(call.command), *lines] for word in line}
    stems = [list(map(stem, line)) for line in lines]
    troubled = [line for line, text in zip(stems, call.lines, strict=True) if tells_of_trouble(text)]
    in_error = {term for line in troubled or stems for term in line}
    pairs = {pair for line in stems for pair in pairwise(line)}

    vocabulary = Vocabulary(scope.shelves)
    vocabulary.learn(spellings)
    weights, quotes = vocabulary.weights, _quotes(call, scope)
    keywords = _keyword_scores(weights, scope)

    def weight_of(found: Iterable[str]) -> float:
        return sum(weights[term] for term in found)

    for node in nodes_with({*sorted(keywords, key=lambda pk: (-keywords[pk], pk))[:CANDIDATES], *quotes}):
        held, held_pairs = _read(node)
        shared = held.intersection(weights)
        error_words = weight_of(shared & in_error)
        side_by_side = sum(min(weights[first], weights[second]) for first, second in pairs & held_pairs)
        if error_words < LEAST_ERROR_WORDS and side_by_side < LEAST_PAIRS:
            continue
        signs = Signs(
            math.log1p(keywords.get(node.pk, 0)),
            math.log1p(error_words),
            math.log1p(side_by_side),
            weight_of(shared) / (weight_of(weights) + 1),  # so that a call of two words is not covered by chance
            math.log1p(quotes[node.pk].weight) if node.pk in quotes else 0,
        )
        ranked = sorted(shared, key=lambda term: (-weights[term] * (1 + (term in in_error)), term))
        yield Sharer(node, signs, [spellings[term] for term in ranked])


@cache
def fitted_weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS_FILE.read_bytes())
    return weights


def _keyword_scores(weights: Mapping[str, float], scope: Scope) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    for term, postings in postings_of(weights.keys(), scope).items():
        for node_id, impact in postings:
            scores[node_id] += weights[term] * impact
    return scores


def _quotes(call: ToolCall, scope: Scope) -> dict[int, Quote]:
    """The fullest of each memory, by its id."""
    found = [pair for of_line in quoted_lines(call.lines, scope).values() for pair in of_line.items()]
    return dict(sorted(found, key=lambda pair: pair[1].weight))


def _read(node: Node) -> tuple[frozenset[str], frozenset[tuple[str, str]]]:
    return _terms_and_pairs("\n".join([node.disclosure, *node.glossary, node.content])[:MAX_READ_CHARS])


@lru_cache(maxsize=100)  # a failing command is run again and again
def _terms_and_pairs(text: str) -> tuple[frozenset[str], frozenset[tuple[str, str]]]:
    lines = [terms(line) for line in text.split("\n")]
    return frozenset().union(*lines), frozenset(pair for line in lines for pair in pairwise(line))
