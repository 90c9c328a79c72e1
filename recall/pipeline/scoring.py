"""From evidence to a score: a logistic model, whose log-odds are the sum of a few named parts."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]
Flags = NDArray[np.bool_]
Parts = dict[str, float]

WEIGHTS_FILE = Path(__file__).parent / "data" / "weights.json"
DOCS_WEIGHTS_FILE = WEIGHTS_FILE.with_name("docs_weights.json")
PARTS = (
    *("meaning", "words", "glossary", "likely_prompts", "examples"),
    *("agreement", "rivals", "project", "place", "priority", "base"),
)
MAX_EXPONENT = 30


class Feature(NamedTuple):
    name: str
    part: str
    sign: int  # fitting may not give it the other, so every part moves the way that an owner expects
    presses: bool = False  # whether it also makes the memory a stronger rival to the others
    limit: float = math.inf  # of its weight, whatever fitting would like


FEATURES = (
    Feature("gist", "meaning", +1, presses=True),
    Feature("best_view", "meaning", +1, presses=True),
    Feature("matched", "words", +1, presses=True),
    Feature("coverage", "words", +1, presses=True),
    Feature("length", "words", -1, presses=True),
    Feature("glossary", "glossary", +1),
    Feature("parent", "rivals", -1, presses=True),
    Feature("generic", "rivals", -1),
    Feature("favoured", "project", +1, presses=True),
    Feature("foreign", "project", -1, presses=True),
    Feature("line", "base", -1),
    Feature("mixed", "base", -1),
    Feature("likely_meaning", "likely_prompts", +1, presses=True),
    Feature("likely_matched", "likely_prompts", +1, presses=True),
    Feature("likely_coverage", "likely_prompts", +1, presses=True),
    # Any stronger, it would starve the few memories of a small library that have no likely prompts.
    Feature("foreseen_rivals", "rivals", -1, limit=1.5),
    # Only sections have these.
    Feature("depth", "place", -1, presses=True),
    Feature("sentence", "base", -1),
)
PRESSES = np.array([feature.presses for feature in FEATURES], float)
IN_PART = np.array([[feature.part == part for part in PARTS] for feature in FEATURES], float)


@dataclass(frozen=True)
class Weights:
    features: Table
    intercept: float
    phantom: float  # the strength of the rival that is always there: "nothing stored answers this"
    agreement: float = 0

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Weights":
        features = np.array([data["features"][feature.name] for feature in FEATURES])
        return cls(features, data["intercept"], data["phantom"], data["agreement"])

    def as_json(self) -> dict[str, Any]:
        features = dict(zip((feature.name for feature in FEATURES), self.features.round(2).tolist(), strict=True))
        others = {name: round(getattr(self, name), 2) for name in ("intercept", "phantom", "agreement")}
        return {"features": features, **others}

    def pressure(self, table: Table) -> Table:
        """How hard each candidate presses on its rivals, as a multiple of the phantom."""
        pressure: Table = np.exp(np.minimum(table @ (self.features * PRESSES) - self.phantom, MAX_EXPONENT))
        return pressure

    def own_parts(self, table: Table) -> Table:
        parts: Table = (table * self.features) @ IN_PART
        parts[:, PARTS.index("base")] += self.intercept
        return parts


@dataclass(frozen=True)
class Scorer:
    with_meaning: Weights
    keywords_only: Weights


@cache
def fitted_scorer(*, docs: bool = False) -> Scorer:
    stored = json.loads((DOCS_WEIGHTS_FILE if docs else WEIGHTS_FILE).read_bytes())
    return Scorer(**{name: Weights.from_json(data) for name, data in stored.items()})


def score_parts(
    table: Table, embedded: Flags, rivals: Table, allies: Table, scorer: Scorer, scales: Mapping[str, float]
) -> Table:
    """A row for each candidate of one ask, and a column for each of PARTS.

    A candidate that is not embedded is judged by its words, on the same scale. What its rivals take away is the
    denominator of a softmax, so a clear leader loses nothing and many near misses hold each other down. Its allies
    add in the same way.
    """
    weights = scorer.with_meaning if (wholly := embedded.all()) else scorer.keywords_only
    parts, pressure = weights.own_parts(table), weights.pressure(table)
    agreement: float | Table = weights.agreement
    if not wholly and embedded.any():
        full = scorer.with_meaning
        parts = np.where(embedded[:, None], full.own_parts(table), parts)
        pressure = np.where(embedded, full.pressure(table), pressure)
        agreement = np.where(embedded, full.agreement, agreement)
    parts *= [scales.get(part, 1) for part in PARTS]
    parts[:, PARTS.index("rivals")] -= np.log1p(rivals @ pressure)
    parts[:, PARTS.index("agreement")] = agreement * np.log1p(allies @ pressure)
    return parts


def probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(min(-log_odds, 500)))
