from celery import shared_task
from django.conf import settings
from django.core.cache import cache

from common.db.statistics import analyze_changed_tables
from common.jobs import Cue, job
from common.timetable import timetable
from loreproject.stack.heap import release_freed_memory
from memories.index import lexicon
from memories.index.state import index_kb
from memories.index.words import segmenter

RELEASE_AFTER_S = 15
ANSWER_KEPT_S = 60

_dictionary_uses = {segmenter: 0, lexicon.entries: 0}


@shared_task  # type: ignore[untyped-decorator]
def answer(key: str) -> None:
    """Proves to `lore doctor` that a job gets through Redis to a worker, and is run."""
    cache.set(key, True, ANSWER_KEPT_S)


def release_memory_soon() -> None:
    timetable.within(RELEASE_AFTER_S, release_memory)


def release_memory() -> None:
    """The worker needs the dictionaries only for surveys and checks. They take 90 MB, and load in under a second."""
    for dictionary, uses in _dictionary_uses.items():
        if dictionary.cache_info().hits == uses:
            dictionary.cache_clear()
        _dictionary_uses[dictionary] = dictionary.cache_info().hits
    release_freed_memory()
    if any(dictionary.cache_info().currsize for dictionary in _dictionary_uses):
        release_memory_soon()


@job({Cue.LIBRARY: 10, Cue.VECTORS: 10})
def update_statistics() -> None:
    analyze_changed_tables()


@job({Cue.VECTORS: 15})
def note_index_size() -> None:
    text, file = str(index_kb()), settings.HOME.index_size_file
    if not (file.exists() and file.read_bytes() == text.encode()):
        file.write_text(text)
