"""What teaching half of a library's missed prompts does to recall, beside the same prompts before."""

import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from django.db import transaction

from benchmarks.library import read_with_memories
from benchmarks.server import Server
from common.errors import Refusal
from memories.history import Author
from memories.index.indexer import index_batch
from memories.index.models import Space
from memories.index.words import HAN, stem, words
from memories.selectors import node_at
from memories.uris import Uri
from recall.checks.teaching import teach_and_check
from recall.evaluation.labelled import Case, LabelledLibrary
from recall.evaluation.measures import Outcome, figures, outcome_of, trace_of
from recall.evaluation.scratch import scratch_library
from recall.pipeline.vocabulary import Vocabulary
from settings_app.declarations import Values

SEEDS = range(5)
LEAST_PASSING = 0.95
MAX_VARIED_CHARS = 200
WRAPPERS = {False: ("hey, {}", "{} please", "quick question: {}"), True: ("请问{}", "{} 谢谢", "帮我看下 {}")}


def ask(cases: Sequence[Case]) -> list[Outcome]:
    return [outcome_of(case, trace_of(case, Values({}))) for case in cases]


def hit_rate(outcomes: Sequence[Outcome]) -> float:
    return figures(outcomes).hit or 0


def reworded(case: Case, rng: random.Random) -> Case:
    """The same request, with a few words around it."""
    return case.model_copy(update={"query": rng.choice(WRAPPERS[bool(HAN.search(case.query))]).format(case.query)})


def sound_alike(case: Case, others: Sequence[Case], rng: random.Random) -> Case:
    """The same sentence about something else: the words with half of its weight are swapped for other prompts'."""
    text, chinese = case.query.lower(), bool(HAN.search(case.query))
    donors = [other for other in others if bool(HAN.search(other.query)) == chinese and other.relevant != case.relevant]
    weights = weighed(text)
    left = sum(weights.values()) / 2
    for word, weight in weights.items():
        if left > 0 and word in text:
            text, left = text.replace(word, next(iter(weighed(rng.choice(donors).query)), "")), left - weight
    return case.model_copy(update={"query": text})


def weighed(text: str) -> dict[str, float]:
    """Its words, heaviest first."""
    vocabulary = Vocabulary()
    vocabulary.learn(map(stem, words(text)))
    return dict(sorted(((word, vocabulary.weights[stem(word)]) for word in words(text)), key=lambda pair: -pair[1]))


def teach_half(before: Sequence[Outcome], rng: random.Random) -> dict[str, float]:
    missed = [outcome for outcome in before if outcome.missed]
    taught = [outcome.case for outcome in rng.sample(missed, len(missed) // 2)]
    rest = [outcome for outcome in before if outcome.case not in taught]
    short = [case for case in taught if len(case.query) <= MAX_VARIED_CHARS]
    rewordings = [reworded(case, rng) for case in short]
    alikes = [sound_alike(case, [outcome.case for outcome in before], rng) for case in short]
    baseline = {"reworded, before": hit_rate(ask(rewordings)), "alike, before": hit_rate(ask(alikes))}
    with transaction.atomic():
        for case in taught:
            try:
                teach_and_check(
                    case.query, case.project, node_at(Uri.parse(case.relevant[0])).uuid, Author("benchmark")
                )
            except Refusal as refusal:
                print(f"Not taught, and counted as failing: {refusal}")
        while index_batch(Space.objects.get()):
            pass
        measured = {
            "taught": len(taught),
            "pass": hit_rate(ask(taught)),
            "F1, before": figures(rest).f1 or 0,
            "F1, after": figures(ask([outcome.case for outcome in rest])).f1 or 0,
            "reworded, before": baseline["reworded, before"],
            "reworded, after": hit_rate(ask(rewordings)),
            "alike, before": baseline["alike, before"],
            "alike, after": hit_rate(ask(alikes)),
        }
        transaction.set_rollback(True)
    return measured


def measure(library: LabelledLibrary) -> bool:
    with scratch_library(library.memories or [], Space.objects.get()):
        before = ask(library.cases)
        rows = {f"seed {seed}": teach_half(before, random.Random(seed)) for seed in SEEDS}
    names = list(rows["seed 0"])
    rows["mean"] = mean = {name: fmean(row[name] for row in rows.values()) for name in names}
    print(f"\n{library.name}\n{'':8}" + "".join(f"{name:>18}" for name in names))
    for label, row in rows.items():
        print(f"{label:8}" + "".join(f"{row[name]:18.4g}" for name in names), flush=True)
    return mean["pass"] >= LEAST_PASSING and mean["F1, after"] >= mean["F1, before"]


def measure_teaching(folders: Sequence[Path]) -> bool:
    """Whether 95% of the taught prompts pass in each, with no loss of F1 on the others."""
    libraries = list(map(read_with_memories, folders))
    with Server():
        met = [measure(library) for library in libraries]
    return all(met)
