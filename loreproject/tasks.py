from celery import shared_task
from django.core.cache import cache

from loreproject.heap import release_freed_memory

HEARTBEAT_KEY = "worker-heartbeat"
HEARTBEAT_LIFE_S = 15


@shared_task  # type: ignore[untyped-decorator]
def heartbeat() -> None:
    """Proves to `lore doctor` that the scheduler, Redis and the worker all work."""
    cache.set(HEARTBEAT_KEY, True, HEARTBEAT_LIFE_S)


@shared_task  # type: ignore[untyped-decorator]
def release_memory() -> None:
    release_freed_memory()
