"""The text of retrieval's one query."""

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from memories.index.graphs import PERSONAL, SHARED
from memories.index.views import ViewKind
from memories.uris import PROJECT_DOMAIN

SHARE_BY_MEANING = 0.6
POSTINGS_PER_CANDIDATE = 2
FROM_PROJECT = 3  # more by each route, so that many twins in other projects cannot crowd out the one at hand
FEW_OWN = 250  # scanning the views of so many memories takes about as long as one search of a graph

# As a subquery, so that the plan does not depend on who asks, and PostgreSQL keeps one for all.
OWN = "person_id = (select %(person)s::bigint)"


class Own(IntEnum):
    NONE = 0
    FEW = 1
    MANY = 2  # and a quarter of all personal memories. Else that graph has too many others' to pass


OWN_SQL = f"""
select case when exists (
    select from memories_termcount where term = %(own_end)s and nodes > {FEW_OWN}
        and not exists (select from memories_node where {PERSONAL} offset 4 * nodes)
) then {Own.MANY} when exists (select from memories_node where {OWN}) then {Own.FEW} else {Own.NONE} end
"""


class Among(NamedTuple):
    """A condition on a node. Each route applies it before its limit, so that other nodes take no places."""

    anywhere: str
    on_shelves: str  # what is left to ask of one that was found by the postings of the scope's shelves


class Nearest(NamedTuple):
    space_id: int
    dimension: int
    views: int  # how many of the nearest are taken
    exact: bool
    are_few: bool  # the shared nodes that meet the condition, whose ids are then given
    example_cosine: float  # a further example counts for nothing, so it must not take a rival's place either


@lru_cache(maxsize=64)
def candidates_sql(
    nearest: Nearest | None, candidates: int, *, among: Among, own: Own, has_projects: bool, all_postings: bool
) -> str:
    """Numbers go into the text: a generic plan uses a space's partial index only if it can see the space's id."""
    if nearest:
        near = f"""
            select node_id, -min(distance) as closeness
            from ({_nearest_views(nearest, among.anywhere, own)}) views
            where kind <> {ViewKind.EXAMPLE.value} or -distance >= {nearest.example_cosine} group by node_id"""
        cosines = f"""
            select max(cosine) filter (where kind = {ViewKind.GIST.value}),
                max(cosine - hubness) filter (where kind <> {ViewKind.EXAMPLE.value}),
                (array_agg(halfvec_send(vector)) filter (where kind = {ViewKind.GIST.value}))[1],
                max(cosine) filter (where kind = {ViewKind.EXAMPLE.value}),
                max(cosine) filter (where kind = {ViewKind.LIKELY.value})
            from (
                select kind, hubness, vector, -(vector <#> %(vector)s::halfvec) as cosine from memories_viewvector
                where node_id = chosen.node_id and space_id = {nearest.space_id} offset 0
            ) views"""
    else:
        near, cosines = (
            "select null::bigint as node_id, 0 as closeness where false",
            "select null::float8, null::float8, null::bytea, null::float8, null::float8",
        )
    # Sorted first, so that the lookups stop once there are enough.
    from_project = [
        f"""union (select node_id from (select * from {route} order by closeness desc, node_id offset 0) ranked where (
            select domain = '{PROJECT_DOMAIN}' and split_part(path, '/', 1) = any(%(projects)s::text[])
            from memories_node where id = node_id
        ) order by closeness desc, node_id limit {FROM_PROJECT})"""
        for route in ("near", "worded")
        if has_projects
    ]
    postings_read = "all" if all_postings else candidates * POSTINGS_PER_CANDIDATE
    # Each `offset 0` holds its subquery to one index lookup a candidate, however stale the planner's statistics are.
    # Whole numbers add up the same in any order, so the plan does not decide between candidates that tie.
    sql = f"""
        with near as ({near}),
        worded as (
            select node_id, sum(round(weight * impact * 1000)) as closeness
            from unnest(%(keys)s::text[], %(weights)s::float8[]) as asked (term, weight), lateral (
                {_strongest("asked.term", among.on_shelves, own != Own.NONE, postings_read)}
            ) postings group by node_id
        ),
        by_meaning as (
            select node_id from near order by closeness desc, node_id limit {int(candidates * SHARE_BY_MEANING)}
        ),
        chosen as (
            (select node_id from (
                select node_id, 'infinity'::float8 as closeness from by_meaning
                union all (select node_id, closeness from worded order by closeness desc, node_id limit {candidates})
                union all select node_id, closeness - 2 from near
            ) routes group by node_id order by max(closeness) desc, node_id limit {candidates})
            {" ".join(from_project)}
        )
        select node.*, stored.*, cosines.* from chosen,
        lateral (
            select terms, length, glossary, examples, labels, wording, likely from memories_storedterms
            where node_id = chosen.node_id offset 0
        ) stored,
        lateral (
            select id, uuid, domain, path, priority, version, content_written_at, source_file, source_line,
                (select true from memories_node child where child.parent_id = found.id limit 1)
            from memories_node found where id = chosen.node_id offset 0
        ) node
        left join lateral ({cosines}) cosines on true
        order by id"""
    return " ".join(sql.split())  # psycopg parses a text of over 4 KB anew each time


def postings_sql(among: str, candidates: int, *, has_own: bool) -> str:
    return f"""
        select key, node_id, impact from unnest(%(keys)s::text[]) as key,
        lateral ({_strongest("key", among, has_own, candidates)}) postings"""


def few_sql(among: str, most: int) -> str:
    """The shared nodes that meet the condition, if at most so many and under a quarter. Else the graph has few to pass.

    Their ids come as one text, which costs nothing to send back.
    """
    shared = f"select id from memories_node where {SHARED}"
    return f"""
        select case when met <= {most} and exists ({shared} offset 4 * met) then coalesce(ids, '{{}}')::text end
        from (select count(*) as met, array_agg(id) as ids from ({shared} and {among} limit {most + 1}) meeting) counted
    """


def _strongest(key: str, among: str, has_own: bool, count: int | str) -> str:
    """A key's postings, with those at the person's own end of the shelf, as if they were one list."""
    first = f"order by impact desc, node_id desc limit {count}"
    shared, own = (
        f"select node_id, impact from memories_posting where term = {stored} {_narrowed(among)} {first}"
        for stored in (key, f"%(own_end)s::text || {key}")
    )
    return f"({shared}) union all ({own}) {first}" if has_own else shared


def _narrowed(among: str) -> str:
    """One lookup for each row that is read. As a join, it may first collect every node that meets the condition."""
    return f"and (select {among} from memories_node where id = node_id)" if among else ""


def _nearest_views(nearest: Nearest, among: str, own: Own) -> str:
    count = nearest.views

    def ordered(vector: str, condition: str) -> str:
        return f"""select node_id, kind, {vector} <#> %(vector)s::halfvec as distance from memories_viewvector
            where space_id = {nearest.space_id} and {condition} order by distance limit {count}"""

    def by_graph(whose: str) -> str:
        # Only the cast matches the index. A condition that reads no row runs before the scan, and saves a round trip.
        widened = "and (select set_config('hnsw.ef_search', %(breadth)s::text, true)) is not null"
        return ordered(f"vector::halfvec({nearest.dimension})", f"{whose} {_narrowed(among)} {widened}")

    def by_scan(whose: str) -> str:
        meeting = among and f"and node_id in (select id from memories_node where {whose} and {among})"
        return ordered("vector", f"{whose} {meeting}")

    def filled_up(walk: str, scan: str) -> str:
        """The graph search gives up after 20,000 views, and all that near the prompt may be left out."""
        return f"""
            with walked as ({walk})
            select * from walked union select * from ({scan}) scanned where (select count(*) from walked) < {count}"""

    if nearest.are_few:
        shared = ordered("vector", f"{SHARED} and node_id = any((select %(few)s::text::bigint[])::bigint[])")
    elif nearest.exact:
        shared = by_scan(SHARED)
    else:
        shared = filled_up(by_graph(SHARED), by_scan(SHARED)) if among else by_graph(SHARED)
    if own == Own.NONE:
        return shared
    personal = by_scan(OWN) if nearest.exact or own == Own.FEW else filled_up(by_graph(OWN), by_scan(OWN))
    return f"({shared}) union all ({personal}) order by distance limit {count}"
