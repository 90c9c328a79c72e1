"""Fitting the weights: a logistic regression with bounded signs, shifted so that the default threshold is best."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from fitting.samples import LIKELY_WEIGHTS, PLAIN, Indexes, Sample
from recall.evaluation.measures import Outcome
from recall.pipeline.scoring import FEATURES, MAX_EXPONENT, PRESSES, Flags, Table, Weights
from recall.settings import MIN_DISPLAY_SCORE

RIDGE = 0.2
ORDER_WEIGHT = 2
PROMPTS_PER_SAMPLE = 400  # every sample counts as this many
CUTS = np.arange(-2.5, 1, 0.05)
SMOOTHING = 7  # cuts
F1_TOLERANCE = 0.001
SILENCE_IN_DOCS = 0.91  # some section is near any prompt, so the cut with the best F1 would talk too much
THRESHOLD = float(logit(MIN_DISPLAY_SCORE.default))
SIGNS = np.array([feature.sign for feature in FEATURES])
START = Weights(0.8 * SIGNS, intercept=-5, phantom=4.5)


def fit(samples: Sequence[Sample], otherwise: Weights | None = None) -> Weights:
    """Likely prompts are fitted second, on top of the rest, so that a library without them gives up nothing.

    A feature that no sample has gets its weight from `otherwise`, or none.
    """
    plain = [sample for sample in samples if sample.variant not in LIKELY_WEIGHTS]
    seen = _seen(plain)  # keywords alone have no cosines
    start = replace(START, features=np.where(seen, START.features, otherwise.features if otherwise else 0))
    weights = _minimise(plain, start, np.r_[seen, True, True, any(sample.allies.nnz for sample in plain)])
    weights = replace(weights, intercept=weights.intercept + THRESHOLD - _best_cut(plain, weights))
    likely = [sample for sample in samples if sample.variant in LIKELY_WEIGHTS]
    return _minimise(likely, weights, np.r_[_seen(likely) & ~seen, False, False, False]) if likely else weights


def _seen(samples: Sequence[Sample]) -> Flags:
    seen: Flags = np.any([sample.table.any(axis=0) for sample in samples], axis=0)
    return seen


def _minimise(samples: Sequence[Sample], start: Weights, free: Flags) -> Weights:
    """`free` is in the order of `as_vector`. The others keep their value."""
    ranges = (
        [sorted([0, feature.sign * feature.limit]) for feature in FEATURES] + [[-np.inf, np.inf]] * 2 + [[0, np.inf]]
    )
    bounds = np.where(free[:, None], ranges, as_vector(start)[:, None])

    def objective(vector: Table) -> tuple[float, Table]:
        weights = as_weights(vector)
        total, slope = RIDGE * float(weights.features @ weights.features), np.r_[2 * RIDGE * weights.features, 0, 0, 0]
        for sample in samples:
            value, gradient = loss(sample, weights)
            share = sample.weight * PROMPTS_PER_SAMPLE / len(sample.cases)
            total, slope = total + share * value, slope + share * gradient
        return total, slope

    options = {"maxcor": 30, "ftol": 1e-8}
    found = minimize(objective, as_vector(start), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return as_weights(found.x)


def as_vector(weights: Weights) -> Table:
    return np.array([*weights.features, weights.intercept, weights.phantom, weights.agreement])


def as_weights(vector: Table) -> Weights:
    return Weights(vector[:-3], *vector[-3:].tolist())


def loss(sample: Sample, weights: Weights) -> tuple[float, Table]:
    """The log loss, and its gradient in the order of `as_vector`."""
    pressure, crowd, support, rows, odds = _forward(sample, weights)
    value, by_pair = float((np.logaddexp(0, odds) - sample.right * odds).sum()), expit(odds) - sample.right
    if sample.of_docs:
        of_order, by_order = _order_loss(sample, odds)
        value, by_pair = value + ORDER_WEIGHT * of_order, by_pair + ORDER_WEIGHT * by_order
    error = by_pair[sample.pair_of] * (rows == odds[sample.pair_of])  # only its best ask counts
    by_strength = pressure * (weights.agreement * (error / support) @ sample.allies - (error / crowd) @ sample.rivals)
    by_feature = error @ sample.table + (by_strength @ sample.table) * PRESSES
    gradient = np.r_[by_feature, error.sum(), -by_strength.sum(), error @ np.log(support)]
    return value, gradient


def _order_loss(sample: Sample, odds: Table) -> tuple[float, Table]:
    """The log loss of "the first is relevant" under a softmax, and its gradient by pair. Only the first is shown."""
    every = np.exp(np.clip(odds, -MAX_EXPONENT, MAX_EXPONENT))
    right = every * sample.right
    of_every, of_right = (np.bincount(sample.case_of, each, len(sample.cases)) for each in (every, right))
    found = of_right > 0
    of_every, of_right = np.where(found, of_every, 1), np.where(found, of_right, 1)
    by_pair = found[sample.case_of] * (every / of_every[sample.case_of] - right / of_right[sample.case_of])
    return float(np.log(of_every / of_right).sum()), by_pair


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


def _forward(sample: Sample, weights: Weights) -> tuple[Table, Table, Table, Table, Table]:
    """`recall.pipeline.scoring.score_parts`, summed, over all asks at once and with what the gradient needs."""
    pressure = weights.pressure(sample.table)
    crowd, support = 1 + sample.rivals @ pressure, 1 + sample.allies @ pressure
    rows = sample.table @ weights.features + weights.intercept - np.log(crowd) + weights.agreement * np.log(support)
    odds = np.full(len(sample.uris), -np.inf)
    np.maximum.at(odds, sample.pair_of, rows)
    return pressure, crowd, support, rows, odds


def _best_pairs(sample: Sample, weights: Weights) -> tuple[Table, Indexes]:
    odds = _forward(sample, weights)[-1]
    order = np.lexsort((-odds, sample.case_of))
    rank = np.arange(len(order)) - np.searchsorted(sample.case_of, sample.case_of)
    return odds, order[rank < sample.lines]


def _best_cut(samples: Sequence[Sample], weights: Weights) -> float:
    """F1's peak is flat and noisy, so this smooths it and takes its quiet end."""
    plain = [sample for sample in samples if sample.variant == PLAIN]
    f1 = np.average([_f1_by_cut(sample, weights) for sample in plain], 0, [sample.weight for sample in plain])
    smooth = np.convolve(f1, np.ones(SMOOTHING) / SMOOTHING, "same")
    best = float(CUTS[smooth >= smooth.max() - F1_TOLERANCE].max())
    idle = [odds for sample in plain if sample.of_docs for odds in _unanswerable_odds(sample, weights)]
    return max(best, float(np.quantile(idle, SILENCE_IN_DOCS))) if idle else best


def _unanswerable_odds(sample: Sample, weights: Weights) -> list[float]:
    """Of the best candidate of each prompt that should get silence."""
    best = np.full(len(sample.cases), -float(MAX_EXPONENT))
    np.maximum.at(best, sample.case_of, _forward(sample, weights)[-1])
    return [odds for odds, case in zip(best.tolist(), sample.cases, strict=True) if not case.relevant]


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
