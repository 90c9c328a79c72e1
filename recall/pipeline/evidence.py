"""What speaks for and against each candidate of one ask, as numbers that hold for any model and library."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from memories.index.calibration import Calibration
from memories.index.node_terms import USUAL_LENGTH
from memories.index.retrieval import Hit
from memories.uris import Uri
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
NO_EVIDENCE: dict[str, float] = {feature.name: 0 for feature in FEATURES}  # in the order of the columns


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
    standings: Mapping[Uri, Standing],
    *,
    of_docs: bool,
) -> Evidence:
    of_ask = NO_EVIDENCE | {"line": ask.source == Source.LINE, "mixed": ask.source == Source.MIXED}
    of_ask["sentence"] = of_docs and ask.source == Source.PART
    if meaning:
        calibration = meaning.calibration
        of_ask["generic"] = calibration.above_noise(float((calibration.background @ meaning.vector).max()))
    total_weight = sum(matcher.weights.values()) + 0.5  # so that one weak word is not the whole of an ask
    # Likely prompts bring more near misses too, and a small library has no true answer to silence them. The allowance
    # goes by the other candidates' likely prompts, so that a memory's own can only raise it.
    foreseen = sum(bool(hit.terms.likely) for hit in hits)
    per_foreseen_rival = matcher.smallness / max(len(hits) - 1, 1)

    kept: list[Hit] = []
    matches, rows = [], []
    likenesses: dict[int, Likeness] = {}
    of_kept: list[Standing] = []
    for hit in hits:
        match = matcher.match(hit.terms)
        standing = standings.get(hit.uri, Standing.NEUTRAL)
        # "How do we deploy?" has another answer in each project.
        likeness = _likeness(hit, matcher, meaning) if hit.terms.examples and standing != Standing.FOREIGN else None
        if not (hit.closeness or match.covered or match.likely or match.entries or (likeness and likeness.words)):
            continue  # retrieval guessed at a slip or a phrase, and was wrong
        if likeness:
            likenesses[len(kept)] = likeness
        row = of_ask | {
            "matched": math.log1p(match.covered),
            "coverage": match.covered / total_weight,
            "length": math.log1p(min(hit.terms.length, MAX_LENGTH) / USUAL_LENGTH),
            "glossary": min(match.glossary, MAX_GLOSSARY_WEIGHT),
            "likely_matched": math.log1p(match.covered + match.likely) - math.log1p(match.covered),
            "likely_coverage": match.likely / total_weight,
            "foreseen_rivals": (foreseen - bool(hit.terms.likely)) * per_foreseen_rival,
            "parent": hit.has_children,
            "depth": math.log1p(hit.source.count("/")),
            "favoured": standing == Standing.FAVOURED,
            "foreign": standing == Standing.FOREIGN,
        }
        if meaning and hit.closeness:
            row["gist"] = meaning.calibration.above_noise(hit.closeness.gist)
            row["best_view"] = hit.closeness.best_over_hubness / meaning.calibration.scale
            if hit.closeness.likely is not None:
                row["likely_meaning"] = max(meaning.calibration.above_noise(hit.closeness.likely) - LIKELY_FLOOR, 0)
        kept.append(hit)
        of_kept.append(standing)
        matches.append(match)
        rows.append([*row.values()])
    table = np.array(rows, float).reshape(len(rows), len(FEATURES))
    successors: dict[int, list[int]] = {}
    if of_docs:
        allies = agreement(kept)
        rivals = 1 - allies - np.eye(len(kept))
    else:
        flags, successors = rivalry(kept, matches, of_kept, matcher.weights, meaning.calibration if meaning else None)
        rivals, allies = flags.astype(float), np.zeros(flags.shape)
    return Evidence(ask, matcher, kept, matches, table, rivals, allies, successors, likenesses, meaning, of_docs)


def _likeness(hit: Hit, matcher: Matcher, meaning: Meaning | None) -> Likeness:
    words = max(map(matcher.overlap, hit.terms.examples))
    if meaning and hit.closeness and hit.closeness.example is not None:
        return Likeness(words, meaning.calibration.closeness(hit.closeness.example))
    return Likeness(words, None)
