"""A library of any size, made of real sentences, and prompts for it."""

import random
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from common.db.locks import Lock, wait_for_lock
from common.db.sql import execute
from memories.history import Author
from memories.index.graphs import lacks_graphs
from memories.index.models import Stale
from memories.index.postings import outdated_postings
from memories.index.spaces import spaces
from memories.models import Node
from memories.services import Draft, create_memories
from memories.uris import Uri
from recall.evaluation.labelled import MEMORIES_FILE, LabelledLibrary, libraries_under, read_library
from upkeep.findings.models import Survey
from upkeep.findings.survey import SURVEY_ID, run_survey

ROOT = Uri("filler", "")
AUTHOR = Author("benchmark")
PER_PARENT, BATCH = 200, 1000
SENTENCES, SENTENCE_CHARS, DISCLOSURE_CHARS, GLOSSARY_TERMS = 3, 160, 70, 3


@dataclass(frozen=True)
class Filler:
    sentences: Sequence[str]
    prompts: Sequence[str]

    @classmethod
    def from_folder(cls, folder: Path, *, besides: Path | None = None) -> "Filler":
        libraries = [library for library in libraries_under(folder) if Path(library.name) != besides]
        contents = (memory.content for library in libraries for memory in library.memories or [])
        sentences = {part[:SENTENCE_CHARS] for text in contents for part in re.split(r"(?<=[.。])\s*", text)}
        prompts = {case.query for library in libraries for case in library.cases}
        return cls(sorted(s for s in sentences if len(s) > 20), sorted(p for p in prompts if 20 <= len(p) <= 200))

    def draft(self, number: int, edition: int = 0) -> Draft:
        """The same for the same numbers. Each edition of a memory has other text, and every 200th is a parent."""
        rng, group = random.Random(f"{number} {edition}"), f"group_{number // PER_PARENT}"
        content = " ".join(rng.sample(self.sentences, SENTENCES))
        words = sorted(set(re.findall(r"[A-Za-z]{6,}|[\u4e00-\u9fff]{2}", content)))
        place = (ROOT.child(group), f"note_{number}") if number % PER_PARENT else (ROOT, group)
        return Draft(*place, content, content[:DISCLOSURE_CHARS], rng.sample(words, min(GLOSSARY_TERMS, len(words))))

    def fresh_prompts(self) -> Iterator[str]:
        """Each once, in a new order for every caller, and then again."""
        rng = random.Random()
        while True:
            yield from rng.sample(self.prompts, len(self.prompts))


def read_with_memories(folder: Path) -> LabelledLibrary:
    library = read_library(folder)
    if not library.memories:
        raise click.ClickException(f"{folder} has no {MEMORIES_FILE}. Name a labelled library that has its memories.")
    return library


def grow_to(size: int, filler: Filler, *, at_least: bool = False) -> None:
    """Through the ordinary write path and the worker, so that the graph grows as a real one does."""
    present = Node.objects.filter(domain=ROOT.domain).count()
    if present > size and not at_least:
        raise click.ClickException(f"This home already has {present:,} memories. Ask for that many, or use another.")
    for start in range(present, size, BATCH):
        click.echo(f"Filling: {start:,} of {size:,}", err=True)
        create_memories([filler.draft(number) for number in range(start, min(start + BATCH, size))], AUTHOR)
        wait_until_indexed()
    wait_until_indexed()
    if present < size:
        execute("vacuum analyze")  # autovacuum would do it in the middle of a measurement


def wait_until_indexed() -> None:
    while Stale.objects.exists() or outdated_postings().exists() or any(map(lacks_graphs, spaces())):
        time.sleep(0.05)


def refresh_findings() -> Survey:
    """Examine every memory, changed or not."""
    with wait_for_lock(Lock.FINDINGS):
        return run_survey(Survey(SURVEY_ID))
