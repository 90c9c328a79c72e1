"""Figures as plain-text tables."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, fields

from recall.evaluation.measures import Figures, Outcome, right_by_band


def figures_table(by_name: Mapping[str, Figures]) -> str:
    width = max(map(len, by_name))
    rows = [("", [field.name for field in fields(Figures)])]
    rows += [(name, [_share(value) for value in astuple(figures)]) for name, figures in by_name.items()]
    return "\n".join(f"{name:{width}}" + "".join(f"{cell:>11}" for cell in cells) for name, cells in rows)


def bands_table(outcomes: Sequence[Outcome]) -> str:
    rows = [f"{name} {count:>11} {_share(right):>9}" for name, (count, right) in right_by_band(outcomes).items()]
    return "\n".join(["score      candidates  relevant", *rows])


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
