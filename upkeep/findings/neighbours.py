"""Each memory's nearest others, exactly and in bounded memory.

A search of the HNSW index for each memory takes milliseconds, which is minutes for a large library. Multiplying
blocks of vectors is many times faster, and does not hold the interpreter's lock.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from common.batches import batches
from memories.index.lexicon import rarity
from memories.index.models import StoredTerms
from providers.embedders.base import Vectors

NEAREST = 3
BLOCK_NUMBERS = 4_000_000  # of the vectors that are held, and of their products with a batch: 16 MB each
SKETCH_DIMENSION = 384

ReadVectors = Callable[[Sequence[int]], tuple[list[int], Vectors]]
Neighbours = dict[int, list[tuple[float, int]]]  # cosines and ids, nearest first


class Place(NamedTuple):
    """Numbers, or 0 for none."""

    project: int
    person: int


def nearest(
    due: Sequence[int], places: Mapping[int, Place], read: ReadVectors, dimension: int, least: float
) -> Neighbours:
    """An entry for each due memory that has a vector. `places` has all the memories to look among.

    Two projects may each need the same note, so their memories are never neighbours. A personal memory is a neighbour
    only of its person's. So that it still meets a new shared one, it gets an entry with those that are due.
    """
    found = _nearest_among(due, list(places), places, read, dimension, least)
    if shared := [node_id for node_id in found if not places[node_id].person]:
        personal = [node_id for node_id, place in places.items() if place.person and node_id not in found]
        found |= _nearest_among(personal, shared, places, read, dimension, least)
    return found


def _nearest_among(
    due: Sequence[int],
    among: Sequence[int],
    places: Mapping[int, Place],
    read: ReadVectors,
    dimension: int,
    least: float,
) -> Neighbours:
    found: Neighbours = {}
    for block in batches(due, BLOCK_NUMBERS // max(dimension, SKETCH_DIMENSION)):
        ids, vectors = read(block)
        if ids:
            near = _of_block(ids, vectors, among, places, read, least)
            found |= {node_id: near[node_id] for node_id in ids}
    return found


def _of_block(
    ids: list[int], vectors: Vectors, among: Sequence[int], places: Mapping[int, Place], read: ReadVectors, least: float
) -> Neighbours:
    near: Neighbours = defaultdict(list)
    own_ids, (own_projects, own_people) = np.array(ids), np.array([places[node_id] for node_id in ids]).T
    for batch in batches(among, SKETCH_DIMENSION):
        other_ids, others = read(batch)
        if not other_ids:
            continue
        cosines = vectors @ others.T
        rows = np.flatnonzero(cosines.max(axis=1) >= least)
        cosines, ours = cosines[rows], own_projects[rows, None]
        theirs, people = np.array([places[node_id] for node_id in other_ids]).T
        cosines[(own_ids[rows, None] == other_ids) | ((ours != theirs) & (ours > 0) & (theirs > 0))] = -1
        cosines[(people > 0) & (own_people[rows, None] != people)] = -1
        # In a crowd of copies, only one that beats those found so far is worth a step in Python.
        bars = np.array([_bar(near[ids[row]], least) for row in rows])
        for _ in range(NEAREST):
            columns = cosines.argmax(axis=1)
            best = cosines[np.arange(len(rows)), columns]
            for place in np.flatnonzero(best > bars):
                node_id, entry = ids[rows[place]], (float(best[place]), other_ids[columns[place]])
                near[node_id] = sorted([*near[node_id], entry], reverse=True)[:NEAREST]
            cosines[np.arange(len(rows)), columns] = -1
    return near


def _bar(found: list[tuple[float, int]], least: float) -> float:
    return found[-1][0] if len(found) == NEAREST else least


def sketches(ids: Sequence[int]) -> tuple[list[int], Vectors]:
    """Vectors of words, for memories that are not embedded: the hashing trick (Weinberger and others, 2009)."""
    rows = list(StoredTerms.objects.filter(node__id__any=ids).values_list("node", "terms"))
    vectors = np.zeros((len(rows), SKETCH_DIMENSION), np.float32)
    slots: dict[str, tuple[int, float]] = {}
    for vector, (_, stored) in zip(vectors, rows, strict=True):
        for term in stored.split():
            place, weight = slots.get(term) or slots.setdefault(term, _slot(term))
            vector[place] += weight
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    return [node_id for node_id, _ in rows], vectors


def _slot(term: str) -> tuple[int, float]:
    sign, place = divmod(crc32(term.encode()) % (2 * SKETCH_DIMENSION), SKETCH_DIMENSION)
    return place, rarity(term) * (1 if sign else -1)
