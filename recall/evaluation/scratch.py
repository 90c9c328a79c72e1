"""A library that exists only for this connection, so that measuring touches nobody's memories.

PostgreSQL looks among a session's temporary tables first. With empty copies of the library's tables there, the
ordinary services and the ordinary pipeline run unchanged, no other process sees a thing, and a crash leaves nothing.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.apps import apps
from django.db import connection

from memories.history import Author
from memories.index.indexer import index_batch
from memories.index.models import Space
from memories.services import create_memories
from recall.evaluation.labelled import LabelledMemory

# The live spaces' partial indexes are copied too. None is for this id, so retrieval is exact, and repeatable.
SCRATCH_SPACE_ID = 0
EVALUATOR = Author("evaluation")


@contextmanager
def scratch_library(memories: Sequence[LabelledMemory], like: Space | None) -> Iterator[None]:
    """Index the memories with the embedder and calibration of an open space, or with none for keywords only."""
    copied = ("uuid", "embedder", "recipe", "dimension", "background")
    space = like and Space(
        SCRATCH_SPACE_ID, state=Space.State.SERVING, **{name: getattr(like, name) for name in copied}
    )
    connection.close()  # `temp_buffers` can be set only in a new session
    try:
        with connection.cursor() as cursor:
            cursor.execute("set temp_buffers = '256MB'")
            for table in _tables():
                cursor.execute(f"create temporary table {table} (like {table} including all)")
            if space:
                space.save(force_insert=True)
            parents_first = sorted(memories, key=lambda memory: memory.uri.count("/"))
            create_memories([memory.draft() for memory in parents_first], EVALUATOR)
        finish_indexing()
        yield
    finally:
        connection.close()


def finish_indexing() -> None:
    """Within a scratch library, where no worker can see what was written."""
    space = Space.objects.first()
    while space and index_batch(space):
        pass
    with connection.cursor() as cursor:
        cursor.execute(f"analyze {', '.join(_tables())}")


def _tables() -> set[str]:
    return {model._meta.db_table for model in apps.get_app_config("memories").get_models()}  # a proxy shares one
