"""Whether a memory's content is about several unrelated things.

How close its passages are does not tell by itself: a long note on one subject and ten merged notes are both near 0.16.
"""

import math
import re
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate, islice

import numpy as np

from memories.index import views
from memories.index.calibration import Calibration
from memories.index.words import terms
from upkeep.findings.subjects import Facts, Subject
from upkeep.findings.vectors import MAX_PASSAGES, StoredVectors, Views

MIN_PASSAGES, LONG_PASSAGES = 3, 8
MIN_PARAGRAPHS, MANY_PARAGRAPHS = 3, 6
# Closeness across paragraphs, as a share of that within them. On one subject it is seldom under 0.6.
APART, TOGETHER = 0.5, 0.6
LOOSE = 0.2  # a mean closeness of passages that leaves room for several subjects
UNCOVERED = 0.05  # a mean closeness to the disclosure at which that describes next to none of them
# Below this mean closeness of its passages, a memory is broad if as many of them have glossary terms of their own.
ANCHORS_BY_COHERENCE = ((0.12, 0), (LOOSE, 2), (0.28, 3))
ANCHORS_ALONE = 4
BLANK_LINE = re.compile(r"\n\s*\n")
NEXT_SITUATION = re.compile(r"[,，、;；](?: (?:or|and)\b)?|\b(?:or|and)\b|或", re.IGNORECASE)
LISTED_SITUATIONS = 3


def several_topics(subject: Subject, embedded: Views | None, question: Views | None, vectors: StoredVectors) -> Facts:
    passages = list(islice(views.passages(subject.start), MAX_PASSAGES))
    if len(passages) < MIN_PASSAGES:
        return {}
    if embedded and len(embedded.vectors) >= MIN_PASSAGES:
        needed = _anchors_needed(subject, passages, embedded, question, vectors.calibration)
    else:
        needed = ANCHORS_ALONE
    if needed and len(passages) >= LONG_PASSAGES:
        needed += 1  # the terms of a long note on one topic fall into different parts of it by chance
    broad = not needed or (len(subject.glossary) >= needed and _anchors(passages, subject.glossary) >= needed)
    return {"passages": len(passages)} if broad else {}


def _anchors_needed(
    subject: Subject, passages: Sequence[str], embedded: Views, question: Views | None, calibration: Calibration
) -> float:
    """0 if meaning alone shows that it is broad."""
    first, second = np.triu_indices(len(embedded.vectors), 1)
    cosines = (embedded.vectors @ embedded.vectors.T)[first, second]
    coherence = calibration.closeness(float(cosines.mean()))
    by_coherence = next((anchors for below, anchors in ANCHORS_BY_COHERENCE if coherence < below), math.inf)

    paragraph_of = _paragraph_numbers(subject.start, passages)
    numbers = np.array([paragraph_of.get(digest, math.nan) for digest in embedded.digests])
    paragraphs, same = len(set(paragraph_of.values())), numbers[first] == numbers[second]
    if paragraphs >= MIN_PARAGRAPHS and same.sum() >= paragraphs and not same.all():  # long enough to be a yardstick
        within, across = (calibration.closeness(float(cosines[pairs].mean())) for pairs in (same, ~same))
        if across <= APART * within and across < LOOSE:
            return 0
        if across >= TOGETHER * within:
            return max(by_coherence, ANCHORS_ALONE)
    if question and paragraphs >= MANY_PARAGRAPHS and coherence < LOOSE:
        covered = calibration.closeness(float((embedded.vectors @ question.vectors[0]).mean()))
        if covered < UNCOVERED or len(NEXT_SITUATION.split(subject.disclosure)) >= LISTED_SITUATIONS:
            return 0
    return by_coherence


def _paragraph_numbers(content: str, passages: Sequence[str]) -> dict[int, int]:
    """By digest, the paragraph that holds each passage's middle. Without blank lines, a line is a paragraph."""

    def size(text: str) -> int:
        return len("".join(text.split()))

    paragraphs = BLANK_LINE.split(content.strip())
    ends = list(accumulate(map(size, paragraphs if len(paragraphs) >= MIN_PARAGRAPHS else content.splitlines())))
    return {
        views.View(views.ViewKind.PASSAGE, passage).digest: bisect(ends, end - size(passage) / 2)
        for passage, end in zip(passages, accumulate(map(size, passages)), strict=True)
    }


def _anchors(passages: Sequence[str], glossary: Sequence[str]) -> int:
    """How many glossary terms point at parts of the text that do not overlap."""
    held = [set(terms(passage)) for passage in passages]
    homes = [
        {place for place, own in enumerate(held) if own.issuperset(entry)} for entry in map(terms, glossary) if entry
    ]
    taken: set[int] = set()
    count = 0
    for home in sorted(filter(None, homes), key=len):
        if taken.isdisjoint(home):
            taken |= home
            count += 1
    return count
