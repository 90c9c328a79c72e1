"""What speaks for and against each candidate of one ask, as numbers that hold for any model and library."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from memories.index.calibration import Calibration
from memories.index.embedders.base import Vectors
from memories.index.node_terms import USUAL_LENGTH
from memories.index.retrieval import Hit
from memories.uris import Uri
from recall.asks import Ask, Source
from recall.matching import Match, Matcher
from recall.projects import Standing
from recall.scoring import FEATURES, Table

MAX_GLOSSARY_WEIGHT = 1.5
MAX_LENGTH = 400
SMALLEST_LIBRARY, USUAL_LIBRARY = 10, 100
NO_PROJECT = Standing()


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


def gather_evidence(
    ask: Ask,
    matcher: Matcher,
    meaning: Meaning | None,
    hits: Sequence[Hit],
    library_size: int,
    standings: Mapping[Uri, Standing],
) -> Evidence:
    # In a small library something always leads, though few prompts have an answer there.
    smallness = math.log(USUAL_LIBRARY / min(USUAL_LIBRARY, max(SMALLEST_LIBRARY, library_size)))
    of_ask = {"small": smallness} | {source.value: ask.source == source for source in Source}
    if meaning:
        calibration = meaning.calibration
        of_ask["generic"] = calibration.above_noise(float((calibration.background @ meaning.vector).max()))
    total_weight = sum(matcher.weights.values()) + 0.5  # so that one weak word is not the whole of an ask

    kept, matches, rows = [], [], []
    for hit in hits:
        match = matcher.match(hit.terms)
        if not (hit.cosines or match.covered or match.entries):
            continue  # retrieval guessed at a slip or a phrase, and was wrong
        standing = standings.get(hit.uri, NO_PROJECT)
        row = of_ask | {
            "matched": math.log1p(match.covered),
            "coverage": match.covered / total_weight,
            "length": math.log1p(min(hit.terms.length, MAX_LENGTH) / USUAL_LENGTH),
            "glossary": min(match.glossary, MAX_GLOSSARY_WEIGHT),
            "parent": hit.has_children,
            "favoured": standing.favoured,
            "foreign": standing.foreign,
        }
        if meaning and (cosines := hit.cosines):
            above_noise = meaning.calibration.above_noise
            row["gist"] = above_noise(cosines.gist)
            row["question"] = above_noise(cosines.question or cosines.gist)
            row["passage"] = above_noise(cosines.passage or cosines.gist)
            row["unhubbed"] = cosines.over_hubness / meaning.calibration.scale
        kept.append(hit)
        matches.append(match)
        rows.append([row.get(feature.name, 0) for feature in FEATURES])
    return Evidence(ask, matcher, kept, matches, np.array(rows, float).reshape(len(rows), len(FEATURES)))
