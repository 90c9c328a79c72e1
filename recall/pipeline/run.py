"""The one recall pipeline, which hooks, the API and search all run.

clean → cut into asks → embed → retrieve → evidence → score → select
"""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from memories.index import lexicon
from memories.index.calibration import calibration_of
from memories.index.models import Space
from memories.index.retrieval import Hit, Scope
from memories.index.space_embedding import embed_prompt, probe
from memories.index.spaces import serving_space
from memories.index.status import embedder_trouble
from memories.index.words import words
from memories.visibility import EVERYTHING, Visibility
from providers.embedders.base import LOCAL, EmbedderError, EmbedderTimeout
from recall.pipeline.asks import Ask, ask_for_line, cut_into_asks
from recall.pipeline.candidates import candidates_for, redundant_terms
from recall.pipeline.cleaning import clean_prompt
from recall.pipeline.deadline import Deadline
from recall.pipeline.evidence import Evidence, Meaning, gather_evidence
from recall.pipeline.examples import example_part
from recall.pipeline.matching import Matcher
from recall.pipeline.pastes import typed_and_pasted
from recall.pipeline.projects import standings
from recall.pipeline.query import Query
from recall.pipeline.quotes import Quote, quote_part, quoted_lines
from recall.pipeline.scoring import PARTS, fitted_scorer, score_parts
from recall.pipeline.selection import Candidate, Rules, Verdict, select
from recall.pipeline.vocabulary import Vocabulary
from recall.settings import (
    MAX_DISPLAY_ITEMS,
    MAX_QUERY_CHARS,
    MIN_DISPLAY_SCORE,
    PART_SCALES,
    PRIORITY_BASE,
    PRIORITY_STEP,
)
from settings_app.declarations import Values
from web.replies import DATABASE_ERRORS

EMBEDDER_SHARE = 0.75  # of the time that is left; keywords need the rest

Quotes = dict[Ask, dict[int, Quote]]  # and by node id


class Shelf(NamedTuple):
    """Written memories and docs are each retrieved and weighed by themselves, so that neither can drown the other."""

    scope: Scope
    vocabulary: Vocabulary


class Stage(NamedTuple):
    name: str
    kept: int
    dropped: int
    took_ms: float


@dataclass
class Trace:
    """The record of one run."""

    prompt: str = ""
    threshold: float = 0
    truncated: bool = False
    visibility: Visibility = EVERYTHING
    asks: list[Ask] = field(default_factory=list)
    space: Space | None = None
    meanings: dict[Ask, Meaning] = field(default_factory=dict)
    degraded: str = ""  # why it had only keywords
    embedder_was_slow: bool = False
    evidence: list[Evidence] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    stages: list[Stage] = field(default_factory=list)
    _stage_began: float = field(default_factory=time.perf_counter)

    @property
    def projects(self) -> list[str]:
        return self.visibility.projects

    @property
    def shown(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.verdict == Verdict.SHOWN]

    def weights_of(self, ask: Ask, *, docs: bool = False) -> Mapping[str, float]:
        return next((each.matcher.weights for each in self.evidence if (each.ask, each.of_docs) == (ask, docs)), {})

    def end_stage(self, name: str, kept: int, of: int = 0) -> None:
        began, self._stage_began = self._stage_began, time.perf_counter()
        self.stages.append(Stage(name, kept, max(of - kept, 0), (self._stage_began - began) * 1000))


def run_pipeline(query: Query, settings: Values, deadline: Deadline) -> Trace:
    rules = _rules_for(query, settings)
    trace = Trace(threshold=rules.threshold, visibility=query.visibility)
    trace.prompt, trace.truncated = clean_prompt(query.prompt, settings[MAX_QUERY_CHARS])
    trace.end_stage("clean", len(trace.prompt), of=len(query.prompt))

    docs = False if query.written_only else None
    scope = Scope(query.visibility, query.domain, query.candidates, exact=query.exact, docs=docs)
    shelves = [Shelf(each, Vocabulary(each.shelves)) for each in scope.apart()]
    typed, pasted = typed_and_pasted(trace.prompt)
    trace.asks = cut_into_asks(typed, pasted, [shelf.vocabulary for shelf in shelves], literal=query.literal)
    quotes = _quoted_asks([*typed, *pasted], trace.asks, scope)
    trace.asks += [ask for ask in quotes if ask not in trace.asks]
    trace.end_stage("asks", len(trace.asks))
    shelves = [shelf for shelf in shelves if shelf.vocabulary.library_size]
    if not trace.asks or not shelves:
        return trace

    trace.space = space = None if query.keywords_only else serving_space()
    trace.meanings = _embed(trace, space, deadline)
    trace.end_stage("embed", len(trace.meanings), of=len(trace.asks))

    found = [_retrieve(shelf, trace, quotes) for shelf in shelves]
    retrieved = {hit.node_id for hits in found for of_ask in hits.values() for hit in of_ask}
    trace.end_stage("retrieve", len(retrieved))

    for shelf, hits in zip(shelves, found, strict=True):
        trace.evidence += _weigh(shelf, hits, trace, deadline)
    trace.end_stage(
        "evidence", len({hit.node_id for of_ask in trace.evidence for hit in of_ask.hits}), of=len(retrieved)
    )

    scored = _score(trace.evidence, quotes, {part: settings[scale] for part, scale in PART_SCALES.items()})
    trace.end_stage("score", len(scored))

    trace.candidates = select(scored, query, rules)
    trace.end_stage("select", len(trace.shown), of=len(scored))
    return trace


def _rules_for(query: Query, settings: Values) -> Rules:
    return Rules(
        threshold=settings[MIN_DISPLAY_SCORE] if query.threshold is None else query.threshold,
        max_items=query.max_items or settings[MAX_DISPLAY_ITEMS],
        priority_base=settings[PRIORITY_BASE],
        priority_step=settings[PRIORITY_STEP],
    )


def warm_up() -> None:
    """Load the dictionaries and the local model, so that no prompt waits for them."""
    words("预热 warm")
    lexicon.entries()
    with suppress(EmbedderError, *DATABASE_ERRORS):  # health reports either
        if (space := serving_space()) and space.dimension and space.config.provider == LOCAL:
            probe(space)
            calibration_of(space)


def _quoted_asks(lines: Sequence[str], asks: Sequence[Ask], scope: Scope) -> Quotes:
    quotes: Quotes = {}
    for line, of_line in quoted_lines(lines, scope).items():
        ask = ask_for_line(line, max((quote.words for quote in of_line.values()), key=len), asks)
        quotes[ask] = of_line
    return quotes


def _embed(trace: Trace, space: Space | None, deadline: Deadline) -> dict[Ask, Meaning]:
    if space is None:
        trace.degraded = embedder_trouble(space)
        return {}
    try:
        vectors = embed_prompt(space, [ask.text for ask in trace.asks], deadline.remaining_s() * EMBEDDER_SHARE)
    except EmbedderError as error:
        trace.degraded, trace.embedder_was_slow = str(error), isinstance(error, EmbedderTimeout)
        return {}
    return {ask: Meaning(vector, calibration_of(space)) for ask, vector in zip(trace.asks, vectors, strict=True)}


def _retrieve(shelf: Shelf, trace: Trace, quotes: Quotes) -> dict[Matcher, list[Hit]]:
    shelf.vocabulary.learn(term for ask in trace.asks for term in ask.spellings)
    scope, hits = replace(shelf.scope, library_size=shelf.vocabulary.library_size), {}
    for ask in trace.asks:
        quoted_keys = (key for quote in quotes.get(ask, {}).values() for key in quote.keys)
        matcher = Matcher(ask, shelf.vocabulary)
        keys = matcher.posting_keys(quoted_keys, related=not trace.meanings)
        hits[matcher] = candidates_for(keys, trace.space, trace.meanings[ask].vector if trace.meanings else None, scope)
    return hits


def _weigh(shelf: Shelf, hits: Mapping[Matcher, list[Hit]], trace: Trace, deadline: Deadline) -> Iterator[Evidence]:
    retrieved = {hit.node_id: hit for of_ask in hits.values() for hit in of_ask}.values()
    of_docs = bool(shelf.scope.docs)
    if surplus := redundant_terms(retrieved):
        shelf.vocabulary.discount(surplus)
        hits = {Matcher(matcher.ask, shelf.vocabulary): of_ask for matcher, of_ask in hits.items()}
    prompt_terms = {term for ask in trace.asks for term in ask.spellings}
    by_project = {} if of_docs else standings(retrieved, trace.projects, prompt_terms)  # docs have only one in sight
    for matcher, of_ask in hits.items():
        deadline.remaining_s()
        meaning = trace.meanings.get(matcher.ask)
        yield gather_evidence(matcher.ask, matcher, meaning, of_ask, by_project, of_docs=of_docs)


def _score(evidence: Iterable[Evidence], quotes: Quotes, scales: Mapping[str, float]) -> Sequence[Candidate]:
    """A memory keeps the score of its best ask."""
    best: dict[int, Candidate] = {}
    for of_ask in evidence:
        embedded = np.array([hit.closeness is not None for hit in of_ask.hits], bool)
        scorer = fitted_scorer(docs=of_ask.of_docs)
        parts = score_parts(of_ask.table, embedded, of_ask.rivals, of_ask.allies, scorer, scales)
        for place, likeness in of_ask.likenesses.items():
            parts[place, PARTS.index("examples")] = example_part(parts[place].sum(), likeness)
        quoted = quotes.get(of_ask.ask, {})
        for hit, match, row in zip(of_ask.hits, of_ask.matches, parts.tolist(), strict=True):
            named = dict(zip(PARTS, row, strict=True))
            if quote := quoted.get(hit.node_id):
                named["words"] += quote_part(sum(row), named["project"], quote)
            candidate = Candidate(hit, of_ask, match, named)
            if hit.node_id not in best or candidate.score > best[hit.node_id].score:
                best[hit.node_id] = candidate
    return list(best.values())
