"""`python -m fitting.lasting`: the logistic regression that tells a lasting remark by its vector."""

import json

import click
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from agents.lasting import WEIGHTS_FILE
from benchmarks.hints import own_queries, prompts_in, remark_vectors
from loreproject.cli.bootstrap import set_up_django

Table = NDArray[np.float64]

RIDGE = 0.03
LASTING_WEIGHT = 3  # there are fewer of them
FOLDS = 10
FALSE_SHARE = 0.005  # of the ordinary remarks. Three times this gave hints on 3% of the prompts for real repositories


def fit(vectors: Table, is_lasting: NDArray[np.bool_]) -> tuple[Table, float]:
    mean, shares = vectors.mean(axis=0), np.where(is_lasting, LASTING_WEIGHT, 1)
    centred = vectors - mean

    def objective(fitted: Table) -> tuple[float, Table]:
        weights = fitted[:-1]
        odds = centred @ weights + fitted[-1]
        error = shares * (expit(odds) - is_lasting)
        loss = shares @ (np.logaddexp(0, odds) - is_lasting * odds) + RIDGE * weights @ weights
        return loss, np.r_[error @ centred + 2 * RIDGE * weights, error.sum()]

    fitted = minimize(objective, np.zeros(len(mean) + 1), jac=True, method="L-BFGS-B").x
    return fitted[:-1], float(fitted[-1] - mean @ fitted[:-1])


@click.command()
def main() -> None:
    set_up_django()
    lasting, ordinary = (
        remark_vectors(prompts_in("development")),
        remark_vectors(prompts_in("ordinary") + own_queries()),
    )
    vectors = np.array([*lasting.values(), *ordinary.values()], np.float64)
    places = np.arange(len(vectors))
    is_lasting, odds = places < len(lasting), np.zeros(len(vectors))
    for fold in range(FOLDS):  # the cut is chosen on remarks that their fit has not seen
        unseen = places % FOLDS == fold
        weights, intercept = fit(vectors[~unseen], is_lasting[~unseen])
        odds[unseen] = vectors[unseen] @ weights + intercept
    cut = float(np.quantile(odds[~is_lasting], 1 - FALSE_SHARE))
    click.echo(f"In cross-validation, {np.mean(odds[is_lasting] > cut):.0%} of the lasting remarks pass {cut:.2f}.")
    weights, intercept = fit(vectors, is_lasting)
    fitted = {"intercept": round(intercept - cut, 3), "weights": weights.round(3).tolist()}
    WEIGHTS_FILE.write_text(json.dumps(fitted) + "\n")


if __name__ == "__main__":
    main()
