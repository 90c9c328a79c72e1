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
Parts = dict[str, float]

WEIGHTS_FILE = Path(__file__).parent / "data" / "weights.json"
PARTS = ("meaning", "words", "glossary", "rivals", "project", "priority", "base")
MAX_EXPONENT = 30


class Feature(NamedTuple):
    name: str
    part: str
    sign: int  # fitting may not give it the other, so every part moves the way that an owner expects
    presses: bool = False  # whether it also makes the memory a stronger rival to the others


FEATURES = (
    Feature("gist", "meaning", +1, presses=True),
    Feature("question", "meaning", +1, presses=True),
    Feature("passage", "meaning", +1, presses=True),
    Feature("unhubbed", "meaning", +1, presses=True),
    Feature("matched", "words", +1, presses=True),
    Feature("coverage", "words", +1, presses=True),
    Feature("length", "words", -1, presses=True),
    Feature("glossary", "glossary", +1),
    Feature("generic", "rivals", -1),
    Feature("parent", "rivals", -1),
    Feature("small", "rivals", -1),
    Feature("favoured", "project", +1, presses=True),
    Feature("foreign", "project", -1, presses=True),
    Feature("part", "base", -1),
    Feature("line", "base", -1),
    Feature("mixed", "base", -1),
)
PRESSES = np.array([feature.presses for feature in FEATURES], float)
IN_PART = np.array([[feature.part == part for part in PARTS] for feature in FEATURES], float)


@dataclass(frozen=True)
class Weights:
    features: Table
    intercept: float
    rivalry: float
    sharpness: float
    offset: float

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Weights":
        return cls(**{**data, "features": np.array([data["features"][feature.name] for feature in FEATURES])})

    def as_json(self) -> dict[str, Any]:
        features = {
            feature.name: round(float(weight), 3) for feature, weight in zip(FEATURES, self.features, strict=True)
        }
        return {name: round(float(value), 3) for name, value in vars(self).items() if name != "features"} | {
            "features": features
        }

    def pressure(self, table: Table) -> Table:
        """How hard each candidate presses on the others."""
        strength = table @ (self.features * PRESSES)
        pressure: Table = np.exp(np.minimum(self.sharpness * strength + self.offset, MAX_EXPONENT))
        return pressure


@dataclass(frozen=True)
class Scorer:
    with_meaning: Weights
    keywords_only: Weights


@cache
def fitted_scorer() -> Scorer:
    return Scorer(**{name: Weights.from_json(data) for name, data in json.loads(WEIGHTS_FILE.read_bytes()).items()})


def score_parts(table: Table, is_rival: NDArray[np.bool_], weights: Weights, scales: Mapping[str, float]) -> Table:
    """A row for each candidate of one ask, and a column for each of PARTS."""
    parts: Table = (table * weights.features) @ IN_PART * [scales.get(part, 1) for part in PARTS]
    pressure = weights.pressure(table) * is_rival
    # The 1 that log1p adds is a rival too: "nothing stored answers this". So a lone memory has something to beat.
    parts[:, PARTS.index("rivals")] -= weights.rivalry * np.log1p(np.maximum(pressure.sum() - pressure, 0))
    parts[:, PARTS.index("base")] += weights.intercept
    return parts


def probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(min(-log_odds, 500)))
