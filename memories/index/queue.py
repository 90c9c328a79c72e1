"""The stale marks in PostgreSQL are the indexing queue. A Celery message is only a nudge to look at it."""

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from common.db.sql import execute
from common.jobs import Cue, announce
from memories.index.models import Space, Stale

NODE_RETRY = timedelta(minutes=1)

# A mark is later than all before it, even if the clock has been set back.
MARK = """
with space as materialized (
    select id, state, (select max(marked_at) from memories_stale where space_id = memories_space.id) as marked_at
    from memories_space
)
insert into memories_stale (space_id, node_id, marked_at, rebuild, error)
select space.id, node.id, greatest(clock_timestamp(), space.marked_at + interval '1 microsecond'), %(rebuild)s, ''
from space, memories_node node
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
    now = timezone.now()
    due = Q(retry_at=None) | Q(retry_at__lte=now) | Q(retry_at__gt=now + NODE_RETRY)  # or the clock was set back
    return Stale.objects.filter(due, space=space).order_by("-marked_at")


def _mark(condition: str, **parameters: object) -> None:
    execute(MARK.format(condition=condition), parameters)
    announce(Cue.LIBRARY)
