"""Labelled prompts about a repository's docs, asked of its sections as `lore sync` stores them."""

from collections.abc import Iterator
from pathlib import Path

from django.utils import timezone

from client.sync.clone import Clone
from client.sync.reading import read_docs
from fitting.samples import LIKELY, PLAIN, Sample
from memories.following.arranging import File
from memories.following.services import Batch, apply_batch
from memories.index.models import Space
from memories.models import Node
from memories.services import Edit, update_memory
from memories.transfer.titles import title_for
from memories.uris import PROJECT_DOMAIN, Uri
from recall.evaluation.labelled import QUERIES_FILE, Case, Row, read_rows
from recall.evaluation.scratch import EVALUATOR, finish_indexing, scratch_library

LIKELY_PROMPTS = Path(__file__).parents[1] / "benchmarks" / "libraries" / "repositories"


class Question(Row):
    query: str
    answers: list[str]  # a section that holds one of these phrases is relevant


class LikelyPrompts(Row):
    file: str
    line: int
    likely_prompts: list[str]


def collect_docs(labels: Path, checkout: Path, space: Space | None) -> Iterator[Sample]:
    """As it is, and with likely prompts if we have some for it. With no space, for keyword-only recall."""
    with scratch_library([], space):
        cases = follow(checkout, read_rows(labels / QUERIES_FILE, Question))
        yield _asked(labels.name, PLAIN, cases, space)
        if (file := LIKELY_PROMPTS / f"{labels.name}.jsonl").exists():
            add_likely_prompts(file)
            yield _asked(labels.name, LIKELY, cases, space)


def follow(checkout: Path, questions: list[Question]) -> list[Case]:
    project = Uri(PROJECT_DOMAIN, title_for(checkout.name))
    files = {path: File("", sections) for path, sections in read_docs(Clone(checkout)).files.items()}
    apply_batch(project, Batch(checkout.name, "HEAD", timezone.now(), 0, files), EVALUATOR)
    finish_indexing()
    sections = list(Node.objects.subtree(project))
    return [
        Case(
            query=question.query,
            relevant=[str(each.uri) for each in sections if any(a.strip() in each.content for a in question.answers)],
            project=project.title,
        )
        for question in questions
    ]


def add_likely_prompts(file: Path) -> None:
    given = {(row.file, row.line): row.likely_prompts for row in read_rows(file, LikelyPrompts)}
    for section in Node.objects.followed():
        if prompts := given.get((section.source_file, section.source_line)):
            update_memory(section.uuid, Edit(likely_prompts=prompts), EVALUATOR)
    finish_indexing()


def _asked(name: str, variant: str, cases: list[Case], space: Space | None) -> Sample:
    sample = Sample(name, variant, weight=1, of_docs=True)
    sample.ask(cases, keywords_only=space is None)
    return sample
