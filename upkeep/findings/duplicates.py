"""Pairs of memories that say nearly the same, and may contradict each other."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence, Set
from uuid import UUID

from memories.advice import COMPARED_CHARS, MIN_COMPARED_TERMS, say_the_same
from memories.index.lexicon import rarity, related
from memories.index.words import HAN, normalize
from upkeep.findings.models import Kind, finding_id
from upkeep.findings.neighbours import SKETCH_DIMENSION, Neighbours, nearest, sketches
from upkeep.findings.subjects import Flaw, Subject, batches, subjects_with_ids
from upkeep.findings.vectors import StoredVectors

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
    due: Sequence[int], projects: Mapping[int, int], vectors: StoredVectors, dismissed: Container[UUID]
) -> Iterator[Flaw]:
    """Each memory is paired only with its closest twin, so that a hundred copies are not five thousand findings."""
    dimension = (vectors.space and vectors.space.dimension) or 0
    by_meaning = nearest(due, projects, vectors.gists, dimension, vectors.cosine(LEAST_CLOSENESS))
    yield from _confirmed(by_meaning, vectors, dismissed)
    unembedded = [node_id for node_id in due if node_id not in by_meaning]
    yield from _confirmed(
        nearest(unembedded, projects, sketches, SKETCH_DIMENSION, LEAST_SKETCH_COSINE), None, dismissed
    )


def _confirmed(neighbours: Neighbours, vectors: StoredVectors | None, dismissed: Container[UUID]) -> Iterator[Flaw]:
    for batch in batches([node_id for node_id, near in neighbours.items() if near]):
        needed = {*batch, *(other_id for node_id in batch for _, other_id in neighbours[node_id])}
        subjects = {subject.id: subject for subject in subjects_with_ids(needed)}
        for node_id in subjects.keys() & batch:
            for cosine, other_id in neighbours[node_id]:
                one, two = subjects[node_id], subjects.get(other_id)
                if two and (flaw := _judge(one, two, vectors.closeness(cosine) if vectors else None)):
                    yield flaw
                    if finding_id(Kind.DUPLICATE, one.uuid, two.uuid) not in dismissed:
                        break


def _judge(one: Subject, two: Subject, closeness: float | None) -> Flaw | None:
    if (one.is_boot and two.is_boot) or min(len(one.terms), len(two.terms)) < MIN_COMPARED_TERMS:
        return None
    overlap = _overlap(one.terms, two.terms)
    alike = overlap >= LEAST_OVERLAP_ALONE if closeness is None else closeness + overlap >= LEAST_LIKENESS
    if not (alike or say_the_same(one.terms, two.terms)):
        return None
    older, newer = sorted((one, two), key=lambda subject: (not subject.is_boot, subject.content_written_at, subject.id))
    facts = {"overlap": round(100 * overlap), "clash": _clash(one.start[:COMPARED_CHARS], two.start[:COMPARED_CHARS])}
    return Flaw(Kind.DUPLICATE, newer.mark, older.mark, text=facts)


def _overlap(one: Set[str], two: Set[str]) -> float:
    """Dice's coefficient, with each term weighed by its rarity, and a translation counted as the term itself."""
    shared = sum(
        rarity(term)
        for own, other in ((one, two), (two, one))
        for term in own
        if term in other or _translated(term, other)
    )
    return shared / sum(map(rarity, [*one, *two]))


def _translated(term: str, among: Set[str]) -> bool:
    return any(bool(HAN.match(other)) != bool(HAN.match(term)) for other in related(term).keys() & among)


def _clash(one: str, two: str) -> str:
    """A sign that they disagree, or "". Its absence proves nothing."""
    one, two = normalize(one), normalize(two)
    ours, theirs = set(NUMBER.findall(one)), set(NUMBER.findall(two))
    if ours - theirs and theirs - ours:
        return "numbers"
    return "denial" if bool(DENIAL.search(one)) != bool(DENIAL.search(two)) else ""
