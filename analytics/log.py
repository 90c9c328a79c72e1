"""Writing the recall log: what was Shown, and which of it was Used."""

import json
from collections.abc import Sequence
from datetime import timedelta
from uuid import NAMESPACE_URL, UUID, uuid5

from django.db.models import Q
from django.utils import timezone

from analytics.conversations import note_opened
from analytics.models import LoggedRecall, Outcome, Phase, ShownLine, TriedPrompt
from memories.models import Node
from memories.uris import Uri
from wire.clients import ADMIN, MCP
from wire.sql import execute

MAX_CAUSE_CHARS = 400  # it is part of an index
OPENED_SOON = timedelta(minutes=30)

# One statement, whose commit does not wait for the disk: every prompt does this, and a crash of the whole machine
# may lose the last moment's log.
INSERT = """
with recall as (
    insert into analytics_loggedrecall
        (query_id, created_at, client_type, session_id, phase, prompt, projects,
         outcome, degraded, block, ranking, duration_ms)
    values (%(query_id)s, now(), %(client_type)s, %(session_id)s, %(phase)s, %(prompt)s, %(projects)s::text[],
            %(outcome)s, %(degraded)s, %(block)s, %(ranking)s::jsonb, %(duration_ms)s)
), lines as (
    insert into analytics_shownline (recall_id, created_at, client_type, node_uuid, uri, score)
    select %(query_id)s, now(), %(client_type)s, *
    from unnest(%(uuids)s::uuid[], %(uris)s::text[], %(scores)s::float8[])
), counted as (
    update analytics_conversation set prompt_count = prompt_count + 1
    where session_id = %(session_id)s and %(phase)s = 'prompt'
)
select set_config('synchronous_commit', 'off', true)
"""


def log_recall(recall: LoggedRecall, lines: Sequence[ShownLine]) -> None:
    columns = {
        "degraded": recall.degraded[:MAX_CAUSE_CHARS],
        "ranking": json.dumps(recall.ranking),
        "uuids": [line.node_uuid for line in lines],
        "uris": [line.uri for line in lines],
        "scores": [line.score for line in lines],
    }
    execute(INSERT, vars(recall) | columns)


def report_opened(uris: Sequence[Uri], query_id: str, session_id: str = "") -> int:
    """Note that an agent opened these memories, or all that the recall showed if none is named.

    Returns how many lines this turned from Shown to Used.
    """
    recall = LoggedRecall.objects.only("session_id").filter(pk=as_query_id(query_id)).first()
    lines = ShownLine.objects.filter(recall=recall)
    nodes = Node.objects.at(uris) if uris else Node.objects.filter(uuid__in=lines.values("node_uuid"))
    opened = list(nodes.only("uuid", "version"))
    note_opened(recall.session_id if recall else session_id, opened)
    if uris:  # by UUID too, since the memory may have moved
        lines = lines.filter(Q(uri__any=map(str, uris)) | Q(node_uuid__any=[node.uuid for node in opened]))
    return lines.filter(used_at=None).update(used_at=timezone.now()) if recall else 0


def had_startup_recall(session_id: str, within: timedelta) -> bool:
    recent = LoggedRecall.objects.filter(session_id=session_id, created_at__gt=timezone.now() - within)
    return bool(session_id) and recent.filter(phase=Phase.STARTUP).exclude(outcome=Outcome.TIMED_OUT).exists()


def note_opened_without_ids(node: Node, client_type: str) -> None:
    """Tells an agent that drops the ids from one that ignores recall. A line that then gets its ids is simply Used."""
    if node.pk and client_type != ADMIN:
        lines = ShownLine.objects.filter(node_uuid=node.uuid, created_at__gt=timezone.now() - OPENED_SOON)
        own = lines if client_type in ("", MCP) else lines.filter(client_type=client_type)
        ShownLine.objects.filter(pk__in=own.order_by("-created_at").values("pk")[:1], opened_at=None).update(
            opened_at=timezone.now()
        )


def remember_tried(prompt: str, project: str, session_id: str) -> str:
    """Returns the id of the run, which is the same whenever the same is tried."""
    run_id = uuid5(NAMESPACE_URL, json.dumps([prompt, project, session_id]))
    TriedPrompt(run_id, prompt, project, session_id).save()
    return run_id.hex


def as_query_id(text: str) -> UUID:
    """Text that is no UUID gives one that nothing has."""
    try:
        return UUID(text.strip())
    except ValueError:
        return UUID(int=0)
