"""Finding a few dozen candidates in PostgreSQL, at a cost that barely grows with the library."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from pgvector import HalfVector

from memories.index.calibration import EXAMPLE_CLOSENESS, calibration_of
from memories.index.embedders.base import Vectors
from memories.index.models import Space
from memories.index.node_terms import NodeTerms
from memories.index.postings import EVERY_NODE
from memories.index.spaces import MAX_HNSW_DIMENSIONS
from memories.index.views import Kind
from memories.models import Node
from memories.uris import PROJECT_DOMAIN, Uri
from wire.sql import fetch

CANDIDATES = 24
SHARE_BY_MEANING = 0.6
VIEWS_PER_CANDIDATE = 4
POSTINGS_PER_CANDIDATE = 2
FROM_PROJECT = 3  # more by each route, so that many twins in other projects cannot crowd out the one at hand
# A domain of up to this many is scanned at once, which is faster than walking the graph past all the others.
SMALL_DOMAIN = 1000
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
    domain: str = ""
    projects: Sequence[str] = ()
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
    parameters: dict[str, Any] = {
        "keys": list(keys),
        "weights": list(keys.values()),
        "domain": scope.domain,
        "projects": list(scope.projects),
    }
    nearest = None
    if space and space.dimension and vector is not None:
        parameters["vector"] = HalfVector(vector)
        parameters["breadth"] = str(min(max(math.isqrt(scope.library_size // 2), MIN_BREADTH), MAX_BREADTH))
        small = bool(scope.domain) and not Node.objects.filter(domain=scope.domain)[SMALL_DOMAIN:].exists()
        exact = scope.exact or small or space.dimension > MAX_HNSW_DIMENSIONS
        nearest = _Nearest(space.pk, space.dimension, exact, calibration_of(space).cosine_at(EXAMPLE_CLOSENESS))
    return _sql(nearest, scope.candidates, bool(scope.domain), bool(scope.projects), scope.exact), parameters


class _Nearest(NamedTuple):
    space_id: int
    dimension: int
    exact: bool
    example_cosine: float  # a further example counts for nothing, so it must not take a rival's place either


@lru_cache(maxsize=64)
def _sql(nearest: _Nearest | None, candidates: int, has_domain: bool, has_projects: bool, all_postings: bool) -> str:
    """Numbers go into the text: a generic plan uses a space's partial index only if it can see the space's id."""
    in_domain = "and node_id in (select id from memories_node where domain = %(domain)s)" if has_domain else ""
    if nearest:
        near = f"""
            select node_id, -min(distance) as closeness
            from ({_nearest_views(nearest, in_domain, candidates * VIEWS_PER_CANDIDATE)}) views
            where kind <> {Kind.EXAMPLE.value} or -distance >= {nearest.example_cosine} group by node_id"""
        cosines = f"""
            select max(cosine) filter (where kind = {Kind.GIST.value}),
                (array_agg(halfvec_send(vector)) filter (where kind = {Kind.GIST.value}))[1],
                max(cosine - hubness) filter (where kind <> {Kind.EXAMPLE.value}),
                max(cosine) filter (where kind = {Kind.EXAMPLE.value})
            from (
                select kind, hubness, vector, -(vector <#> %(vector)s::halfvec) as cosine from memories_viewvector
                where node_id = chosen.node_id and space_id = {nearest.space_id}
            ) views"""
    else:
        near, cosines = (
            "select null::bigint as node_id, 0 as closeness where false",
            "select null::float8, null::bytea, null::float8, null::float8",
        )
    from_project = [
        f"""union (select node_id from {route} where (
            select domain = '{PROJECT_DOMAIN}' and split_part(path, '/', 1) = any(%(projects)b::text[])
            from memories_node where id = node_id
        ) order by closeness desc, node_id limit {FROM_PROJECT})"""
        for route in ("near", "worded")
        if has_projects
    ]
    postings_read = "all" if all_postings else candidates * POSTINGS_PER_CANDIDATE
    # Each `offset 0` holds its subquery to one index lookup a candidate, however stale the planner's statistics are.
    return f"""
        with near as ({near}),
        worded as (
            select node_id, sum(weight * impact) as closeness
            from unnest(%(keys)b::text[], %(weights)b::float8[]) as asked (term, weight), lateral (
                select node_id, impact from memories_posting where term = asked.term {in_domain}
                order by impact desc, node_id desc limit {postings_read}
            ) postings group by node_id
        ),
        by_meaning as (
            select node_id from near order by closeness desc, node_id limit {int(candidates * SHARE_BY_MEANING)}
        ),
        chosen as (
            (select node_id from (
                select node_id, 'infinity'::float8 as closeness from by_meaning
                union all select node_id, closeness from worded
                union all select node_id, closeness - 2 from near
            ) routes group by node_id order by max(closeness) desc, node_id limit {candidates})
            {" ".join(from_project)}
        )
        select node.*, stored.*, cosines.* from chosen,
        lateral (
            select terms, length, glossary, examples from memories_storedterms where node_id = chosen.node_id offset 0
        ) stored,
        lateral (
            select id, uuid, domain, path, priority, version,
                (select true from memories_node child where child.parent_id = found.id limit 1)
            from memories_node found where id = chosen.node_id offset 0
        ) node
        left join lateral ({cosines}) cosines on true
        order by id"""


def _nearest_views(nearest: _Nearest, in_domain: str, count: int) -> str:
    def ordered(vector: str, condition: str = "") -> str:
        return f"""select node_id, kind, {vector} <#> %(vector)s::halfvec as distance from memories_viewvector
            where space_id = {nearest.space_id} {in_domain} {condition} order by distance limit {count}"""

    # Only the cast matches the index. A condition that reads no row runs before the scan, and saves a round trip.
    widened = "and (select set_config('hnsw.ef_search', %(breadth)s::text, true)) is not null"
    by_graph, by_scan = ordered(f"vector::halfvec({nearest.dimension})", widened), ordered("vector")
    if nearest.exact or not in_domain:
        return by_scan if nearest.exact else by_graph
    # The graph search gives up after 20,000 views, and all that near the prompt may be in other domains.
    return f"""
        with walked as ({by_graph})
        select * from walked union select * from ({by_scan}) scanned where (select count(*) from walked) < {count}"""


def _hit(row: tuple[Any, ...]) -> Hit:
    node_id, uuid, domain, path, priority, version, parent, *terms, gist, packed, best, example = row
    # pgvector's binary form is four bytes of header, then big-endian numbers.
    closeness = packed and Closeness(gist, best, np.frombuffer(packed, ">f2", offset=4), example)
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
