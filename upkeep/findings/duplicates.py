"""Pairs of memories that say nearly the same, and may contradict each other."""

import re
import sys
from collections.abc import Container, Iterator, Mapping, Sequence, Set
from uuid import UUID

from common.batches import batches
from memories.index.calibration import Calibration
from memories.index.lexicon import rarity, related
from memories.index.node_terms import MIN_COMPARED_TERMS
from memories.index.words import normalize
from memories.twins import say_the_same
from upkeep.findings.models import FindingKind, finding_id
from upkeep.findings.neighbours import SKETCH_DIMENSION, Neighbours, Place, nearest, sketches
from upkeep.findings.subjects import COMPARED_CHARS, Flaw, Subject, subjects_with_ids
from upkeep.findings.vectors import StoredVectors

BATCH = 500
LEAST_CLOSENESS, LEAST_SKETCH_COSINE = 0.5, 0.3
# Closeness of meaning plus overlap of words. In benchmarks/libraries/own, distinct memories on one subject reach 0.86,
# and a memory with its rewording starts at 1.05.
LEAST_LIKENESS = 0.98
LEAST_OVERLAP_ALONE = 0.5

NUMBER = re.compile(r"\d+(?:[.:]\d+)*")
DENIAL = re.compile(
    r"\b(?:not|never|no longer|dont|doesnt|cannot|cant|avoid)\b|不要|不能|不用|不再|不可|禁止", re.IGNORECASE
)


def duplicates(
    due: Sequence[int], places: Mapping[int, Place], vectors: StoredVectors, dismissed: Container[UUID]
) -> Iterator[Flaw]:
    """Each memory is paired only with its closest twin, so that a hundred copies are not five thousand findings."""
    by_meaning: Neighbours = {}
    if vectors.space and vectors.space.dimension:
        least = vectors.calibration.cosine_at(LEAST_CLOSENESS)
        by_meaning = nearest(due, places, vectors.gists, vectors.space.dimension, least)
        yield from _confirmed(by_meaning, vectors.calibration, dismissed)
    unembedded = [node_id for node_id in due if node_id not in by_meaning]
    yield from _confirmed(nearest(unembedded, places, sketches, SKETCH_DIMENSION, LEAST_SKETCH_COSINE), None, dismissed)


class Wording:
    """Cutting content into terms is most of a survey's time, so each memory's is cut once, and kept compactly."""

    __slots__ = ("is_chinese", "terms", "weight")

    def __init__(self, subject: Subject) -> None:
        self.terms = tuple(map(sys.intern, subject.terms))
        self.weight = sum(map(rarity, self.terms))
        self.is_chinese = 3 * sum(not term.isascii() for term in self.terms) > len(self.terms)


def _confirmed(neighbours: Neighbours, calibration: Calibration | None, dismissed: Container[UUID]) -> Iterator[Flaw]:
    wordings: dict[tuple[int, int], Wording] = {}

    def wording(subject: Subject) -> Wording:
        key = subject.id, subject.version
        return wordings.get(key) or wordings.setdefault(key, Wording(subject))

    for batch in batches([node_id for node_id, near in neighbours.items() if near], BATCH):
        needed = {*batch, *(other_id for node_id in batch for _, other_id in neighbours[node_id])}
        subjects = {subject.id: subject for subject in subjects_with_ids(needed)}
        for node_id in subjects.keys() & batch:
            for cosine, other_id in neighbours[node_id]:
                one, two = subjects[node_id], subjects.get(other_id)
                if two is None or (one.is_boot and two.is_boot):
                    continue
                closeness = calibration.closeness(cosine) if calibration else None
                overlap = _overlap_if_twins(wording(one), wording(two), closeness)
                if overlap is not None:
                    yield _pair(one, two, overlap)
                    if finding_id(FindingKind.DUPLICATE, one.uuid, two.uuid) not in dismissed:
                        break


def _pair(one: Subject, two: Subject, overlap: float) -> Flaw:
    older, newer = sorted((one, two), key=lambda subject: (not subject.is_boot, subject.content_written_at, subject.id))
    facts = {"overlap": round(100 * overlap), "clash": _clash(one.start[:COMPARED_CHARS], two.start[:COMPARED_CHARS])}
    return Flaw(FindingKind.DUPLICATE, newer.mark, older.mark, text=facts)


def _overlap_if_twins(one: Wording, two: Wording, closeness: float | None) -> float | None:
    """Dice's coefficient, with each term weighed by its rarity. Across languages, a translation counts as the term."""
    ours, theirs = set(one.terms), set(two.terms)
    if min(len(ours), len(theirs)) < MIN_COMPARED_TERMS:
        return None
    shared = 2 * sum(map(rarity, ours & theirs))
    if one.is_chinese != two.is_chinese:
        shared += _translated(ours - theirs, theirs) + _translated(theirs - ours, ours)
    overlap = shared / (one.weight + two.weight)
    alike = overlap >= LEAST_OVERLAP_ALONE if closeness is None else closeness + overlap >= LEAST_LIKENESS
    return overlap if alike or say_the_same(ours, theirs) else None


def _translated(own: Set[str], among: Set[str]) -> float:
    return sum(
        rarity(term) for term in own if any(other.isascii() != term.isascii() for other in related(term).keys() & among)
    )


def _clash(one: str, two: str) -> str:
    """A sign that they disagree, or "". Its absence proves nothing."""
    one, two = normalize(one), normalize(two)
    ours, theirs = set(NUMBER.findall(one)), set(NUMBER.findall(two))
    if ours - theirs and theirs - ours:
        return "numbers"
    return "denial" if bool(DENIAL.search(one)) != bool(DENIAL.search(two)) else ""
