"""The stale marks in PostgreSQL are the indexing queue. A Celery message is only a nudge to look at it."""

import logging
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from celery import current_app
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from common.db.sql import execute
from memories.index.models import Space, Stale

logger = logging.getLogger(__name__)

NUDGE_PAUSE_S = 0.2  # a burst of writes shares one message

_messenger = ThreadPoolExecutor(1, "nudge")
_nudge_waiting = threading.Event()

MARK = """
insert into memories_stale (space_id, node_id, marked_at, rebuild, error)
select space.id, node.id, clock_timestamp(), %(rebuild)s, ''
from memories_space space, memories_node node
where {condition}
on conflict (node_id, space_id) do update
set marked_at = excluded.marked_at, rebuild = memories_stale.rebuild or excluded.rebuild,
    has_gist = false, error = '', retry_at = null
"""


def mark_nodes_stale(node_ids: Sequence[int], *, rebuild: bool = False) -> None:
    _mark("space.state <> 'retired' and node.id = any(%(ids)s::bigint[])", ids=list(node_ids), rebuild=rebuild)


def mark_space_stale(space: Space) -> None:
    _mark("space.id = %(space)s", space=space.pk, rebuild=False)


def due_marks(space: Space) -> QuerySet[Stale]:
    """Newest first, so that an agent's write does not wait behind an import."""
    return Stale.objects.filter(Q(retry_at=None) | Q(retry_at__lte=Now()), space=space).order_by("-marked_at")


def nudge_worker() -> None:
    """Returns at once: no write waits for Redis."""
    if not _nudge_waiting.is_set():
        _nudge_waiting.set()
        _messenger.submit(_send_nudge)


def _mark(condition: str, **parameters: object) -> None:
    execute(MARK.format(condition=condition), parameters)
    transaction.on_commit(nudge_worker)


def _send_nudge() -> None:
    _nudge_waiting.clear()
    try:
        current_app.send_task("memories.tasks.sweep_index", expires=10)
    except Exception as error:  # whatever the broker's client raises, the next scheduled sweep finds the marks
        logger.warning("Could not nudge the worker through Redis: %s", error)
        time.sleep(1)
    time.sleep(NUDGE_PAUSE_S)
