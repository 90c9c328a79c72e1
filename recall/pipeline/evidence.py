"""What speaks for and against each candidate of one ask, as numbers that hold for any model and library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log1p

import numpy as np

from memories.index.calibration import Calibration
from memories.index.node_terms import USUAL_LENGTH
from memories.index.retrieval import Hit
from providers.embedders.base import Vectors
from recall.pipeline.asks import Ask, Source
from recall.pipeline.examples import Likeness
from recall.pipeline.matching import Match, Matcher
from recall.pipeline.projects import Standing
from recall.pipeline.rivals import rivalry
from recall.pipeline.scoring import FEATURES, Table
from recall.pipeline.sections import agreement

MAX_GLOSSARY_WEIGHT = 1.5
MAX_LENGTH = 400
LIKELY_FLOOR = 2  # in units of noise: a likely prompt that is further from the ask says nothing
COLUMN_OF = {feature.name: column for column, feature in enumerate(FEATURES)}

Columns = dict[str, float | Sequence[float]]  # by feature: one number for all hits, or one for each. The rest are 0


@dataclass(frozen=True)
class Meaning:
    """An ask's vector, with the noise of the model that made it."""

    vector: Vectors
    calibration: Calibration


@dataclass(frozen=True)
class Evidence:
    ask: Ask
    matcher: Matcher
    hits: list[Hit]
    matches: list[Match]
    table: Table  # a row for each hit, and a column for each of FEATURES
    rivals: Table  # from 0 to 1: how far the candidate of the column holds down that of the row
    allies: Table  # and how far it bears it out
    successors: Mapping[int, list[int]]  # by node id
    likenesses: Mapping[int, Likeness]  # by row, for the few that have examples
    meaning: Meaning | None
    of_docs: bool


def gather_evidence(
    ask: Ask,
    matcher: Matcher,
    meaning: Meaning | None,
    hits: Sequence[Hit],
    standings: Mapping[int, Standing],
    *,
    of_docs: bool,
) -> Evidence:
    kept: list[Hit] = []
    matches: list[Match] = []
    likenesses: dict[int, Likeness] = {}
    for hit in hits:
        match = matcher.match(hit.terms)
        # "How do we deploy?" has another answer in each project.
        is_taught = hit.terms.examples and standings.get(hit.node_id) != Standing.FOREIGN
        likeness = _likeness(hit, matcher, meaning) if is_taught else None
        if not (hit.closeness or match.covered or match.likely or match.entries or (likeness and likeness.words)):
            continue  # retrieval guessed at a slip or a phrase, and was wrong
        if likeness:
            likenesses[len(kept)] = likeness
        kept.append(hit)
        matches.append(match)

    columns: Columns = {
        "line": ask.source == Source.LINE,
        "mixed": ask.source == Source.MIXED,
        "sentence": of_docs and ask.source == Source.PART,
    }
    columns |= _of_words(kept, matches, matcher, hits) | _of_place(kept, standings)
    if meaning:
        columns |= _of_meaning(kept, meaning)
    table = np.zeros((len(kept), len(FEATURES)))
    for name, values in columns.items():
        if values:
            table[:, COLUMN_OF[name]] = values
    successors: dict[int, list[int]] = {}
    if of_docs:
        allies = agreement(kept)
        rivals = 1 - allies - np.eye(len(kept))
    else:
        flags, successors = rivalry(kept, matches, standings, matcher.weights, meaning.calibration if meaning else None)
        rivals, allies = flags.astype(float), np.zeros(flags.shape)
    return Evidence(ask, matcher, kept, matches, table, rivals, allies, successors, likenesses, meaning, of_docs)


def _of_words(hits: Sequence[Hit], matches: Sequence[Match], matcher: Matcher, retrieved: Sequence[Hit]) -> Columns:
    total_weight = sum(matcher.weights.values()) + 0.5  # so that one weak word is not the whole of an ask
    columns: Columns = {
        "matched": [log1p(match.covered) for match in matches],
        "coverage": [match.covered / total_weight for match in matches],
        "length": [log1p(min(hit.terms.length, MAX_LENGTH) / USUAL_LENGTH) for hit in hits],
        "glossary": [match.glossary and min(match.glossary, MAX_GLOSSARY_WEIGHT) for match in matches],
    }
    # Likely prompts bring more near misses too, and a small library has no true answer to silence them. The allowance
    # goes by the other candidates' likely prompts, so that a memory's own can only raise it.
    if foreseen := len([hit for hit in retrieved if hit.terms.likely]):
        per_rival = matcher.smallness / max(len(retrieved) - 1, 1)
        columns["likely_matched"] = [log1p(match.covered + match.likely) - log1p(match.covered) for match in matches]
        columns["likely_coverage"] = [match.likely / total_weight for match in matches]
        columns["foreseen_rivals"] = [(foreseen - bool(hit.terms.likely)) * per_rival for hit in hits]
    return columns


def _of_meaning(hits: Sequence[Hit], meaning: Meaning) -> Columns:
    above_noise, scale = meaning.calibration.above_noise, meaning.calibration.scale
    embedded = [hit.closeness for hit in hits]
    return {
        "generic": above_noise(float((meaning.calibration.background @ meaning.vector).max())),
        "gist": [above_noise(each.gist) if each else 0 for each in embedded],
        "best_view": [each.best_over_hubness / scale if each else 0 for each in embedded],
        "likely_meaning": [
            max(above_noise(each.likely) - LIKELY_FLOOR, 0) if each and each.likely is not None else 0
            for each in embedded
        ],
    }


def _of_place(hits: Sequence[Hit], standings: Mapping[int, Standing]) -> Columns:
    columns: Columns = {
        "parent": [hit.has_children for hit in hits],
        "depth": [log1p(hit.source.count("/")) if hit.source else 0 for hit in hits],
    }
    if standings:
        for name, standing in (("favoured", Standing.FAVOURED), ("foreign", Standing.FOREIGN)):
            columns[name] = [standings.get(hit.node_id) is standing for hit in hits]
    return columns


def _likeness(hit: Hit, matcher: Matcher, meaning: Meaning | None) -> Likeness:
    words = max(map(matcher.overlap, hit.terms.of_examples()))
    if meaning and hit.closeness and hit.closeness.example is not None:
        return Likeness(words, meaning.calibration.closeness(hit.closeness.example))
    return Likeness(words, None)
