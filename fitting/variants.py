"""Awkward everyday situations, made from an agent-like library so that the weights are fitted to them too."""

import gzip
import heapq
import inspect
import random
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from memories.projects import project_of
from memories.uris import Uri
from recall.evaluation.labelled import Case, LabelledLibrary, LabelledMemory, Row, read_rows

SMALL_SIZES = (3, 10, 10, 30)
TEN = 10
UNANSWERED_SHARE = 0.15  # of the prompts that a library of ten cannot answer, so many are asked
LIKELY_PROMPTS_FILE = "likely_prompts.jsonl"
PAIRS = 120
OWN_PROJECT_SHARE = 0.85  # an assumption: how often a prompt about some project is typed in that project
CODE = [inspect.getsource(module).splitlines() for module in (gzip, heapq, random, subprocess)]
LOG_MESSAGES = ("INFO GET /items/7 200", "WARN slow frame 41ms", "INFO worker 3 idle", "ERROR step 4 failed: exit 1")


class LikelyPrompts(Row):
    uri: str
    likely_prompts: list[str]


def with_likely_prompts(library: LabelledLibrary, share: float, rng: random.Random) -> LabelledLibrary:
    """That share of its memories get theirs, from the file beside them."""
    rows = read_rows(Path(library.name, LIKELY_PROMPTS_FILE), LikelyPrompts)
    given = {row.uri: row.likely_prompts for row in rng.sample(rows, round(len(rows) * share))}
    memories = [each.model_copy(update={"likely_prompts": given.get(each.uri, [])}) for each in library.memories or []]
    return replace(library, memories=memories)


def in_tens(library: LabelledLibrary, rng: random.Random) -> list[LabelledLibrary]:
    """The memories dealt into libraries of ten, so that nearly every answerable prompt is asked once."""
    dealt = rng.sample(library.memories or [], len(library.memories or []))
    tens = [_keeping(dealt[end - TEN : end], library) for end in range(TEN, len(dealt) + 1, TEN)]
    return [
        replace(ten, cases=[case for case in ten.cases if case.relevant or rng.random() < UNANSWERED_SHARE])
        for ten in tens
    ]


def small_libraries(library: LabelledLibrary, rng: random.Random) -> list[LabelledLibrary]:
    """A new user's few memories, which answer few of the prompts."""
    return [_keeping(rng.sample(library.memories or [], size), library) for size in SMALL_SIZES]


def buried(cases: Sequence[Case], rng: random.Random) -> list[Case]:
    """The ask stands before, after or between pasted logs and code."""
    texts = ([case.query, _paste(rng), _paste(rng)] for case in cases[::2])
    return [
        case.model_copy(update={"query": rng.choice(["\n", "\n\n"]).join(rng.sample(pieces, 3))})
        for case, pieces in zip(cases[::2], texts, strict=True)
    ]


def paired(cases: Sequence[Case], rng: random.Random) -> list[Case]:
    """Two unrelated asks in one prompt."""
    pairs = [rng.sample(cases, 2) for _ in range(PAIRS)]
    return [
        Case(query=rng.choice(["\n", ". ", "\n\n"]).join([one.query, two.query]), relevant=one.relevant + two.relevant)
        for one, two in pairs
    ]


def in_projects(library: LabelledLibrary, rng: random.Random) -> list[Case]:
    """Each prompt comes from a session in some project: usually the one that it is about."""
    projects = sorted({project for memory in library.memories or [] if (project := _project(memory.uri))})
    cases = []
    for case in library.cases if projects else []:
        own = next(filter(None, map(_project, case.relevant)), "")
        others = [project for project in projects if project != own] or projects
        cases.append(
            case.model_copy(update={"project": own if own and rng.random() < OWN_PROJECT_SHARE else rng.choice(others)})
        )
    return cases


def _keeping(memories: Sequence[LabelledMemory], library: LabelledLibrary) -> LabelledLibrary:
    flat = {memory.uri: f"notes{number}://{Uri.parse(memory.uri).title}" for number, memory in enumerate(memories)}
    cases = [
        Case(query=case.query, relevant=[flat[uri] for uri in case.relevant if uri in flat], kind=case.kind)
        for case in library.cases
    ]
    return LabelledLibrary(
        library.name, [memory.model_copy(update={"uri": flat[memory.uri]}) for memory in memories], cases
    )


def _paste(rng: random.Random) -> str:
    lines, count = rng.choice(CODE), rng.randint(5, 60)
    start = rng.randrange(len(lines) - count)
    code = "\n".join(lines[start : start + count])
    log = "\n".join(f"[2025-01-{n % 28 + 1:02} 10:{n:02}] {rng.choice(LOG_MESSAGES)}" for n in range(count))
    return rng.choice([code, f"```\n{code}\n```", log])


def _project(uri: str) -> str:
    return project_of(Uri.parse(uri))
