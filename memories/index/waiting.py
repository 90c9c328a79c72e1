"""Whether a space has work for the indexer now, and when it next may."""

from datetime import timedelta

from django.db.models import Min

from common.clock import seconds_left
from memories.index.audit import awaits_audit
from memories.index.graphs import lacks_graphs
from memories.index.models import Space, Stale
from memories.index.queue import NODE_RETRY, due_marks
from memories.index.spaces import RETIRED_GRACE

MAX_RETRY_S = 8
MAX_FIRST_RETRY_S = 60  # each try may be a download
PROBE_EVERY_S = 3


def retry_delay(space: Space, failures: int) -> timedelta:
    """After a failure that follows so many others."""
    return timedelta(seconds=min(2 ** min(failures, 10), MAX_RETRY_S if space.dimension else MAX_FIRST_RETRY_S))


def has_work(space: Space) -> bool:
    if _wait_s(space):
        return False
    if space.trouble or space.state != Space.State.SERVING or awaits_audit(space):
        return True
    return due_marks(space).exists() or lacks_graphs(space)


def next_look_s(space: Space) -> float | None:
    """None if only a change can give it work."""
    if wait_s := _wait_s(space):
        return wait_s
    if space.state == Space.State.RETIRED or due_marks(space).exists():
        return 1
    if space.trouble:
        return PROBE_EVERY_S
    retry_at = Stale.objects.filter(space=space).aggregate(first=Min("retry_at"))["first"]
    return seconds_left(retry_at, NODE_RETRY) if retry_at else None


def _wait_s(space: Space) -> float:
    if space.state == Space.State.RETIRED:
        return seconds_left(space.state_since + RETIRED_GRACE, RETIRED_GRACE)
    return seconds_left(space.retry_at, retry_delay(space, space.failures - 1)) if space.failures else 0
