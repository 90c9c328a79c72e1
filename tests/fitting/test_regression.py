import json

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from fitting.regression import SIGNS, as_vector, as_weights, fit, loss, outcomes
from fitting.repositories import collect_docs
from fitting.samples import Sample, collect
from memories.demo import DEMO_FILE
from memories.index.spaces import serving_space
from recall.evaluation.labelled import Case, LabelledLibrary, LabelledMemory
from recall.evaluation.measures import figures, outcome_of, trace_of
from recall.evaluation.scratch import scratch_library
from recall.pipeline.scoring import fitted_scorer
from settings_app.declarations import Values
from tests.client.sync.conftest import repo  # noqa: F401

MEMORIES = [LabelledMemory(**json.loads(line)) for line in DEMO_FILE.read_text(encoding="utf-8").splitlines()]
CASES = [Case(query=f"{memory.glossary[0]}? {memory.content[-40:]}", relevant=[memory.uri]) for memory in MEMORIES]
CASES += [Case(query=query, relevant=[], kind="far") for query in ("sort this list", "写一首诗")]


@pytest.fixture
def sample(model) -> Sample:
    (sample,) = collect("demo", [LabelledLibrary("demo", MEMORIES, CASES)], serving_space(), agent_like=False)
    return sample


def test_fitting_scores_exactly_as_the_pipeline_does(sample):
    with scratch_library(MEMORIES, serving_space()):
        served = [outcome_of(case, trace_of(case, Values({"recall.bonus.priority_base": 0}))) for case in CASES]
    for fitted, real in zip(outcomes(sample, fitted_scorer().with_meaning), served, strict=True):
        assert (fitted.shown, dict(fitted.best)) == (real.shown, pytest.approx(dict(real.best)))


@pytest.fixture
def docs_sample(model, repo, tmp_path) -> Sample:  # noqa: F811
    sections = [f"## Step {number}\n\n{memory.content}\n" for number, memory in enumerate(MEMORIES)]
    repo.commit({"README.md": "\n".join(sections), "docs/old.md": sections[0] + "It was so then too."})
    questions = [{"query": memory.content[-40:], "answers": [memory.content[-20:]]} for memory in MEMORIES]
    (tmp_path / "queries.jsonl").write_text("\n".join(map(json.dumps, questions)))
    (sample,) = collect_docs(tmp_path, repo.root, serving_space())
    return sample


def test_a_fit_on_a_checkout_finds_its_sections_and_keeps_what_docs_cannot_teach(docs_sample):
    notes = fitted_scorer().with_meaning
    weights = fit([docs_sample], notes)
    assert figures(outcomes(docs_sample, weights)).f1 > 0.7
    assert weights.as_json()["features"]["glossary"] == notes.as_json()["features"]["glossary"]


@pytest.mark.parametrize("fixture", ["sample", "docs_sample"])
def test_the_gradient_is_that_of_the_loss(request, model, fixture):
    sample = request.getfixturevalue(fixture)
    vector = as_vector(fitted_scorer(docs=sample.of_docs).with_meaning)
    numeric = approx_fprime(vector, lambda moved: loss(sample, as_weights(moved))[0], 1e-6)
    np.testing.assert_allclose(loss(sample, as_weights(vector))[1], numeric, rtol=1e-2, atol=1e-3)


def test_a_fit_is_repeatable_and_like_the_shipped_weights_has_sensible_signs(sample):
    weights = fit([sample])
    assert weights.as_json() == fit([sample]).as_json()
    for each in (weights, *vars(fitted_scorer()).values(), *vars(fitted_scorer(docs=True)).values()):
        assert (each.features * SIGNS >= 0).all()
