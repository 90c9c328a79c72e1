from celery import shared_task
from django.conf import settings
from django.core.cache import cache

from loreproject.stack.heap import release_freed_memory
from memories.index import lexicon
from memories.index.state import index_kb
from memories.index.words import segmenter

HEARTBEAT_KEY = "worker-heartbeat"
HEARTBEAT_LIFE_S = 15

_dictionary_uses = {segmenter: 0, lexicon.entries: 0}


@shared_task  # type: ignore[untyped-decorator]
def heartbeat() -> None:
    """Proves to `lore doctor` that the scheduler, Redis and the worker all work."""
    cache.set(HEARTBEAT_KEY, True, HEARTBEAT_LIFE_S)


@shared_task  # type: ignore[untyped-decorator]
def release_memory() -> None:
    """The worker needs the dictionaries only for surveys and checks. They take 90 MB, and load in under a second."""
    for dictionary, uses in _dictionary_uses.items():
        if dictionary.cache_info().hits == uses:
            dictionary.cache_clear()
        _dictionary_uses[dictionary] = dictionary.cache_info().hits
    release_freed_memory()


@shared_task  # type: ignore[untyped-decorator]
def note_index_size() -> None:
    text, file = str(index_kb()), settings.HOME.index_size_file
    if not (file.exists() and file.read_bytes() == text.encode()):
        file.write_text(text)
