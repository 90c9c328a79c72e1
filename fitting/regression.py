"""Fitting the weights: a logistic regression with bounded signs, shifted so that the default threshold is best."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from fitting.samples import LIKELY_WEIGHTS, PLAIN, Indexes, Sample
from recall.evaluation.measures import Outcome
from recall.pipeline.scoring import FEATURES, PRESSES, Flags, Table, Weights
from recall.settings import MAX_DISPLAY_ITEMS, MIN_DISPLAY_SCORE

RIDGE = 0.2
PROMPTS_PER_SAMPLE = 400  # every sample counts as this many
CUTS = np.arange(-2.5, 1, 0.05)
SMOOTHING = 7  # cuts
F1_TOLERANCE = 0.001
THRESHOLD = float(logit(MIN_DISPLAY_SCORE.default))
SIGNS = np.array([feature.sign for feature in FEATURES])
START = Weights(0.8 * SIGNS, intercept=-5, phantom=4.5)


def fit(samples: Sequence[Sample]) -> Weights:
    """Likely prompts are fitted second, on top of the rest, so that a library without them gives up nothing."""
    plain = [sample for sample in samples if sample.variant not in LIKELY_WEIGHTS]
    seen = _seen(plain)  # keywords alone have no cosines
    weights = _minimise(plain, replace(START, features=START.features * seen), np.r_[seen, True, True])
    weights = replace(weights, intercept=weights.intercept + THRESHOLD - _best_cut(plain, weights))
    likely = [sample for sample in samples if sample.variant in LIKELY_WEIGHTS]
    return _minimise(likely, weights, np.r_[_seen(likely) & ~seen, False, False]) if likely else weights


def _seen(samples: Sequence[Sample]) -> Flags:
    seen: Flags = np.any([sample.table.any(axis=0) for sample in samples], axis=0)
    return seen


def _minimise(samples: Sequence[Sample], start: Weights, free: Flags) -> Weights:
    """`free` is in the order of `as_vector`. The others keep their value."""
    ranges = [sorted([0, feature.sign * feature.limit]) for feature in FEATURES] + [[-np.inf, np.inf]] * 2
    bounds = np.where(free[:, None], ranges, as_vector(start)[:, None])

    def objective(vector: Table) -> tuple[float, Table]:
        weights = as_weights(vector)
        total, slope = RIDGE * float(weights.features @ weights.features), np.r_[2 * RIDGE * weights.features, 0, 0]
        for sample in samples:
            value, gradient = loss(sample, weights)
            share = sample.weight * PROMPTS_PER_SAMPLE / len(sample.cases)
            total, slope = total + share * value, slope + share * gradient
        return total, slope

    options = {"maxcor": 30, "ftol": 1e-8}
    found = minimize(objective, as_vector(start), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return as_weights(found.x)


def as_vector(weights: Weights) -> Table:
    return np.array([*weights.features, weights.intercept, weights.phantom])


def as_weights(vector: Table) -> Weights:
    return Weights(vector[:-2], *vector[-2:].tolist())


def loss(sample: Sample, weights: Weights) -> tuple[float, Table]:
    """The log loss, and its gradient in the order of `as_vector`."""
    pressure, crowd, rows, odds = _forward(sample, weights)
    error = (expit(odds) - sample.right)[sample.pair_of] * (rows == odds[sample.pair_of])  # only its best ask counts
    by_strength = -pressure * ((error / crowd) @ sample.rivals)
    by_feature = error @ sample.table + (by_strength @ sample.table) * PRESSES
    return float((np.logaddexp(0, odds) - sample.right * odds).sum()), np.r_[
        by_feature, error.sum(), -by_strength.sum()
    ]


def outcomes(sample: Sample, weights: Weights) -> list[Outcome]:
    """What the pipeline would show with these weights, the priority bonus aside."""
    odds, top = _best_pairs(sample, weights)
    best: list[list[tuple[str, float]]] = [[] for _ in sample.cases]
    for pair in top:
        best[sample.case_of[pair]].append((sample.uris[pair], float(expit(odds[pair]))))
    return [
        Outcome(case, [uri for uri, score in ranked if score >= MIN_DISPLAY_SCORE.default], ranked)
        for case, ranked in zip(sample.cases, best, strict=True)
    ]


def _forward(sample: Sample, weights: Weights) -> tuple[Table, Table, Table, Table]:
    """`recall.pipeline.scoring.score_parts`, summed, over all asks at once and with what the gradient needs."""
    pressure = weights.pressure(sample.table)
    crowd = 1 + sample.rivals @ pressure
    rows = sample.table @ weights.features + weights.intercept - np.log(crowd)
    odds = np.full(len(sample.uris), -np.inf)
    np.maximum.at(odds, sample.pair_of, rows)
    return pressure, crowd, rows, odds


def _best_pairs(sample: Sample, weights: Weights) -> tuple[Table, Indexes]:
    odds = _forward(sample, weights)[-1]
    order = np.lexsort((-odds, sample.case_of))
    rank = np.arange(len(order)) - np.searchsorted(sample.case_of, sample.case_of)
    return odds, order[rank < MAX_DISPLAY_ITEMS.default]


def _best_cut(samples: Sequence[Sample], weights: Weights) -> float:
    """F1's peak is flat and noisy, so this smooths it and takes its quiet end."""
    plain = [sample for sample in samples if sample.variant == PLAIN]
    f1 = np.average([_f1_by_cut(sample, weights) for sample in plain], 0, [sample.weight for sample in plain])
    smooth = np.convolve(f1, np.ones(SMOOTHING) / SMOOTHING, "same")
    return float(CUTS[smooth >= smooth.max() - F1_TOLERANCE].max())


def _f1_by_cut(sample: Sample, weights: Weights) -> Table:
    odds, top = _best_pairs(sample, weights)
    answerable = sum(bool(case.relevant) for case in sample.cases)
    scores = []
    for cut in CUTS:
        shown = top[odds[top] >= cut]
        right = shown[sample.right[shown]]
        hit, precision = len(set(sample.case_of[right])) / max(answerable, 1), len(right) / max(len(shown), 1)
        scores.append(2 * hit * precision / (hit + precision + 1e-9))
    return np.array(scores)
