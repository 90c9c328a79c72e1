"""How good recall is on labelled prompts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean
from typing import Any

from recall.evaluation.labelled import Case
from recall.pipeline.deadline import Deadline
from recall.pipeline.query import Query
from recall.pipeline.run import Trace, run_pipeline
from settings_app.declarations import Values

BANDS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
PATIENCE_MS = 120_000  # this measures quality, not speed


@dataclass(frozen=True)
class Outcome:
    case: Case
    shown: Sequence[str]
    best: Sequence[tuple[str, float]]  # the first three candidates with their scores, shown or not

    @property
    def missed(self) -> bool:
        return bool(self.case.relevant) and not set(self.shown) & set(self.case.relevant)

    @property
    def wrong(self) -> list[str]:
        return [uri for uri in self.shown if uri not in self.case.relevant]


@dataclass(frozen=True)
class Figures:
    """Each is a share, or None where there is no prompt of its kind."""

    f1: float | None  # the harmonic mean of the next two
    hit: float | None  # answerable prompts that were shown a relevant memory
    precision: float | None  # shown lines that were relevant
    far: float | None  # prompts off the library's topics that got silence
    near: float | None  # unanswerable prompts on its topics that got silence
    top3: float | None  # answerable prompts with a relevant memory among the first three, shown or not


def trace_of(case: Case, settings: Values, **options: Any) -> Trace:
    """The options are those of a `Query`."""
    query = replace(Query.in_project(case.project, case.query), **options)
    return run_pipeline(query, settings, Deadline(PATIENCE_MS))


def outcome_of(case: Case, trace: Trace) -> Outcome:
    best = [(candidate.uri, candidate.score) for candidate in trace.candidates if not candidate.is_boot][:3]
    return Outcome(case, [candidate.uri for candidate in trace.shown], best)


def figures(outcomes: Sequence[Outcome]) -> Figures:
    answerable = [outcome for outcome in outcomes if outcome.case.relevant]
    hit = _share([not outcome.missed for outcome in answerable])
    precision = _share([uri in outcome.case.relevant for outcome in outcomes for uri in outcome.shown])
    far, near = (_share([not one.shown for one in outcomes if one.case.kind == kind]) for kind in ("far", "near"))
    top3 = _share([any(uri in outcome.case.relevant for uri, _ in outcome.best) for outcome in answerable])
    return Figures(
        2 * hit * precision / (hit + precision) if hit and precision else hit, hit, precision, far, near, top3
    )


def right_by_band(outcomes: Sequence[Outcome]) -> dict[str, tuple[int, float | None]]:
    """For each band of scores, how many of the first three candidates fell in it, and what share was relevant."""
    lines = [(score, uri in outcome.case.relevant) for outcome in outcomes for uri, score in outcome.best]
    bands = {
        f"{low:.2f}-{high:.2f}": [right for score, right in lines if low < score <= high]
        for low, high in pairwise(BANDS)
    }
    return {name: (len(flags), _share(flags)) for name, flags in bands.items()}


def _share(flags: Sequence[bool]) -> float | None:
    return fmean(flags) if flags else None
