from common.jobs import Cue, enqueue, job
from memories.index import indexer
from memories.index.llm.budget import pause_left_s
from memories.index.llm.writer import write_due_views
from memories.index.postings import outdated_postings, refresh_postings
from memories.index.spaces import follow_settings, spaces
from memories.index.waiting import has_work, next_look_s


@job({Cue.LIBRARY: 0, Cue.EMBEDDER_TROUBLE: 0})
def sweep_index() -> None:
    follow_settings()
    for space in spaces():
        if (wait_s := 0 if has_work(space) else next_look_s(space)) is not None:
            # A task each: a hanging new model must not hold up the old.
            enqueue(tend_space.name, space.pk, within_s=wait_s)
    if outdated_postings().exists():
        enqueue(renew_postings.name)


@job(swept=False)
def tend_space(space_id: int) -> float | None:
    indexer.tend_space(space_id)
    space = spaces().filter(pk=space_id).first()
    return next_look_s(space) if space else None


@job(swept=False)
def renew_postings() -> None:
    refresh_postings()


@job({Cue.LIBRARY: 2, Cue.SETTINGS: 0})
def write_views() -> float | None:
    write_due_views()
    return pause_left_s() or None
