"""A space's HNSW indexes: one of the shared memories, and one of everyone's personal ones.

In a single graph, every search would have to walk past other people's memories, and they would bend its path.
"""

from common.db.sql import execute, fetch
from memories.index.models import Space

MAX_HNSW_DIMENSIONS = 4000  # pgvector's limit for halfvec; larger vectors are scanned exactly
SHARED, PERSONAL = "person_id is null", "person_id is not null"

SOUND_SQL = """
select name from unnest(%s::text[]) as name join pg_index on indexrelid = to_regclass(name) where indisvalid
"""


def graphs_of(space: Space) -> dict[str, str]:
    """Each index's name, with the condition that its rows meet."""
    return {f"{_stem(space)}_shared": SHARED, f"{_stem(space)}_personal": PERSONAL}


def lacks_graphs(space: Space) -> bool:
    return bool(space.dimension and _missing(space, space.dimension))


def create_graphs(space: Space, dimension: int) -> None:
    """Those that it lacks. An upgraded space has one graph of all its vectors, which serves until they are ready."""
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
    return f"view_vector_space_{space.pk}"


def _drop(name: str) -> None:
    execute(f"drop index concurrently if exists {name}")
