"""Finding a few dozen candidates in PostgreSQL, at a cost that barely grows with the library."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from pgvector import HalfVector

from common.db.sql import fetch
from memories.index.calibration import EXAMPLE_CLOSENESS, calibration_of
from memories.index.halfvec import unpack_halfvec
from memories.index.models import Space
from memories.index.node_terms import NodeTerms
from memories.index.postings import EVERY_NODE
from memories.index.retrieval_sql import Nearest, candidates_sql
from memories.index.spaces import MAX_HNSW_DIMENSIONS
from memories.uris import Uri
from memories.visibility import VISIBLE_SQL, Visibility
from providers.embedders.base import Vectors

CANDIDATES = 24
# A search among up to this many scans them at once, which is faster than walking the graph past all the others.
FEW_NODES = 1000
# How many views the graph search keeps in hand: pgvector's `ef_search`. At 100 the lines agree with exact retrieval
# for 99% of prompts among 10,000 memories, but for 95% among 100,000, where it takes 200 to reach 98%.
MIN_BREADTH, MAX_BREADTH = 100, 1000


class Closeness(NamedTuple):
    gist: float  # a cosine
    best_over_hubness: float  # of all its views but the examples
    gist_vector: NDArray[np.float16]
    example: float | None = None  # the cosine of the nearest, if it has any


class Hit(NamedTuple):
    node_id: int
    uuid: UUID
    uri: Uri
    priority: int
    version: int
    has_children: bool
    terms: NodeTerms
    closeness: Closeness | None  # None until the node has been embedded


@dataclass(frozen=True)
class Scope:
    visibility: Visibility
    domain: str = ""
    candidates: int = CANDIDATES
    library_size: int = 0
    exact: bool = False  # read every vector and every posting, to measure what the usual search loses


def term_counts(terms: Iterable[str]) -> tuple[int, dict[str, int]]:
    """The size of the library, and how many of its nodes have each of these terms."""
    counts = dict(
        fetch("select term, nodes from memories_termcount where term = any(%b::text[])", [[EVERY_NODE, *terms]])
    )
    return counts.pop(EVERY_NODE, 0), counts


def retrieve(keys: Mapping[str, float], space: Space | None, vector: Vectors | None, scope: Scope) -> list[Hit]:
    """Candidates by the weighted posting keys and, if there is a vector, by meaning."""
    return [_hit(row) for row in fetch(*retrieval_query(keys, space, vector, scope))]


def retrieval_query(
    keys: Mapping[str, float], space: Space | None, vector: Vectors | None, scope: Scope
) -> tuple[str, dict[str, Any]]:
    visibility = scope.visibility
    parameters: dict[str, Any] = {
        "keys": list(keys),
        "weights": list(keys.values()),
        "domain": scope.domain,
        "projects": visibility.projects,
        "own_projects": visibility.own_projects if visibility.only_own else [],
    }
    conditions = (("domain = %(domain)s", scope.domain), (VISIBLE_SQL, visibility.only_own))
    among = " and ".join(condition for condition, applies in conditions if applies)
    nearest = None
    if space and space.dimension and vector is not None:
        parameters["vector"] = HalfVector(vector)
        parameters["breadth"] = str(min(max(math.isqrt(scope.library_size // 2), MIN_BREADTH), MAX_BREADTH))
        small = bool(among) and not fetch(
            f"select 1 from memories_node where {among} offset {FEW_NODES} limit 1", parameters
        )
        exact = scope.exact or small or space.dimension > MAX_HNSW_DIMENSIONS
        nearest = Nearest(space.pk, space.dimension, exact, calibration_of(space).cosine_at(EXAMPLE_CLOSENESS))
    sql = candidates_sql(
        nearest,
        scope.candidates,
        among=among,
        has_projects=bool(visibility.projects),
        all_postings=scope.exact,
    )
    return sql, parameters


def _hit(row: tuple[Any, ...]) -> Hit:
    node_id, uuid, domain, path, priority, version, parent, *terms, gist, packed, best, example = row
    closeness = packed and Closeness(gist, best, unpack_halfvec(packed), example)
    return Hit(
        node_id,
        uuid,
        Uri(domain, path),
        priority,
        version,
        bool(parent),
        NodeTerms.from_columns(*terms),
        closeness,
    )
