"""A space's HNSW indexes: one of the shared memories, and one of everyone's personal ones.

In a single graph, every search would have to walk past other people's memories, and they would bend its path.

Linking a vector into a graph on disk takes about as long as embedding it, while building a graph of many at once takes
a fraction of that. So a space gets its graphs late, and is scanned until then.
"""

from common.db.sql import execute, fetch
from memories.index.models import Space

MAX_HNSW_DIMENSIONS = 4000  # pgvector's limit for halfvec; larger vectors are scanned exactly
PREFIX = "view_vector_space_"
SHARED, PERSONAL = "person_id is null", "person_id is not null"
# In vectors times dimensions. Scanning the first takes as long as a search of a graph, and the second about 20 ms.
ALWAYS_SCANNED, SCANNED_DURING_BACKLOG = 4000 * 384, 50_000 * 384

SOUND_SQL = """
select name from unnest(%s::text[]) as name join pg_index on indexrelid = to_regclass(name) where indisvalid
"""
# For a row of `memories_space`.
HAS_GRAPH_SQL = f"coalesce(to_regclass('{PREFIX}' || id || '_shared'), to_regclass('{PREFIX}' || id)) is not null"
DUE_SQL = "select to_regclass(%s) is not null or exists (select from memories_viewvector where space_id = %s offset %s)"


def graphs_of(space: Space) -> dict[str, str]:
    """Each index's name, with the condition that its rows meet."""
    return {f"{_stem(space)}_shared": SHARED, f"{_stem(space)}_personal": PERSONAL}


def lacks_graphs(space: Space, *, has_backlog: bool = False) -> bool:
    """Whether it is time to build them."""
    if not (space.dimension and _missing(space, space.dimension)):
        return False
    if has_backlog and space.state == Space.State.FILLING:  # nobody searches it yet
        return False
    scanned = (SCANNED_DURING_BACKLOG if has_backlog else ALWAYS_SCANNED) // space.dimension
    return bool(fetch(DUE_SQL, [_stem(space), space.pk, scanned])[0][0])


def create_graphs(space: Space, dimension: int) -> None:
    """Those that it lacks. An upgraded space has one graph of all its vectors, which serves until they are ready."""
    # In parallel it would take recall's processors, and more shared memory than a container has by default.
    execute("set max_parallel_maintenance_workers = 0")
    for name, condition in _missing(space, dimension).items():
        _drop(name)  # a crash may have left an invalid one
        execute(
            f"create index concurrently {name} on memories_viewvector "
            f"using hnsw ((vector::halfvec({dimension})) halfvec_ip_ops) where space_id = {space.pk} and {condition}"
        )
    _drop(_stem(space))


def distrust_graphs(space: Space) -> None:
    """Have the worker build them again. The shared one serves meanwhile, under the name that `create_graphs` drops."""
    shared, personal = graphs_of(space)
    if fetch(SOUND_SQL, [[shared]]):
        execute(f"drop index if exists {_stem(space)}")
        execute(f"alter index {shared} rename to {_stem(space)}")
    execute(f"drop index if exists {personal}")


def drop_graphs(space: Space) -> None:
    for name in (_stem(space), *graphs_of(space)):
        _drop(name)


def _missing(space: Space, dimension: int) -> dict[str, str]:
    wanted = graphs_of(space) if dimension <= MAX_HNSW_DIMENSIONS else {}
    sound = {name for (name,) in fetch(SOUND_SQL, [list(wanted)])}
    return {name: condition for name, condition in wanted.items() if name not in sound}


def _stem(space: Space) -> str:
    return f"{PREFIX}{space.pk}"


def _drop(name: str) -> None:
    execute(f"drop index concurrently if exists {name}")
