from celery import shared_task

from memories.index import indexer
from memories.index.llm.writer import write_due_views
from memories.index.postings import outdated_postings, refresh_postings
from memories.index.spaces import follow_settings, spaces


@shared_task  # type: ignore[untyped-decorator]
def sweep_index() -> None:
    """Runs after writes and every few seconds, so that a lost message only delays the work."""
    follow_settings()
    for space in spaces():
        if indexer.has_work(space):
            tend_space.apply_async([space.pk], expires=10)  # a task each: a hanging new model must not hold up the old
    if outdated_postings().exists():
        refresh_postings()


@shared_task  # type: ignore[untyped-decorator]
def tend_space(space_id: int) -> None:
    indexer.tend_space(space_id)


@shared_task  # type: ignore[untyped-decorator]
def write_views() -> None:
    write_due_views()
