from celery import shared_task
from django.conf import settings
from django.core.cache import cache

from common.db.spare_connections import spare_connections
from common.db.statistics import analyze_changed_tables
from common.jobs import Cue, job
from common.timetable import timetable
from loreproject.stack.heap import release_freed_memory
from memories.index import lexicon
from memories.index.state import index_kb
from memories.index.words import segmenter
from providers.embedders.local import unload_models

RELEASE_AFTER_S = 30
ANSWER_KEPT_S = 60


@shared_task  # type: ignore[untyped-decorator]
def answer(key: str) -> None:
    """Proves to `lore doctor` that a job gets through Redis to a worker, and is run."""
    cache.set(key, True, ANSWER_KEPT_S)


def release_memory_soon() -> None:
    timetable.after_quiet(RELEASE_AFTER_S, release_memory)


def release_memory() -> None:
    """No prompt waits for the worker's copies of the model and the dictionaries: 90 MB, which load in a second."""
    unload_models()
    segmenter.cache_clear()
    lexicon.entries.cache_clear()
    spare_connections.close_all_but_one()
    release_freed_memory()


@job({Cue.LIBRARY: 10, Cue.VECTORS: 10})
def update_statistics() -> None:
    analyze_changed_tables()


@job({Cue.VECTORS: 15})
def note_index_size() -> None:
    text, file = str(index_kb()), settings.HOME.index_size_file
    if not (file.exists() and file.read_bytes() == text.encode()):
        file.write_text(text)
