"""Writing the recall log: what each client asked and was Shown."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from uuid import NAMESPACE_URL, UUID, uuid5

from django.utils import timezone

from access.acting import acting_person
from analytics.models import LoggedRecall, Outcome, Phase, TriedPrompt
from common.db.disk import bookkeeping
from common.db.sql import as_array, fetch
from credentials.spotting import masked

MAX_CAUSE_CHARS = 400  # it is part of an index

# One statement, whose commit does not wait for the disk: every prompt does this, and a crash of the whole machine
# may lose the last moment's log.
INSERT = """
with recall as (
    insert into analytics_loggedrecall
        (person_id, query_id, created_at, actor, client_type, session_id, phase, prompt, projects, only_projects,
         outcome, degraded, block, ranking, duration_ms, call_kind)
    values (%(person_id)s, %(query_id)s, now(), %(actor)s, %(client_type)s, %(session_id)s, %(phase)s, %(prompt)s,
            %(projects)s::text[], %(only_projects)s, %(outcome)s, %(degraded)s, %(block)s, %(ranking)s::jsonb,
            %(duration_ms)s, %(call_kind)s)
), lines as (
    insert into analytics_shownline
        (person_id, recall_id, created_at, actor, client_type, on_tool_call, node_uuid, uri, score)
    select %(person_id)s, %(query_id)s, now(), %(actor)s, %(client_type)s, %(phase)s = 'tool', *
    from unnest(%(uuids)s::uuid[], %(uris)s::text[], %(scores)s::float8[])
), seen as (
    insert into analytics_client as client (person_id, actor, client_type, started_at, prompted_at, last_query_id)
    values (%(person_id)s, %(actor)s, %(client_type)s, case %(phase)s when 'startup' then now() end,
            case %(phase)s when 'prompt' then now() end, %(query_id)s)
    on conflict (person_id, actor, client_type) do update
    set started_at = greatest(client.started_at, excluded.started_at),
        prompted_at = greatest(client.prompted_at, excluded.prompted_at),
        last_query_id = case %(phase)s when 'prompt' then excluded.last_query_id else client.last_query_id end
), counted as (
    update analytics_conversation set prompt_count = prompt_count + 1
    where person_id = %(person_id)s and session_id = %(session_id)s and %(phase)s = 'prompt'
)
select set_config('synchronous_commit', 'off', true)
"""


@dataclass
class Entry:
    """What becomes a `LoggedRecall` and its `ShownLine`s. Making those models takes as long as sending the query."""

    query_id: UUID
    actor: str
    client_type: str
    session_id: str
    phase: Phase
    outcome: Outcome
    ranking: Sequence[tuple[str, float, str]]  # URI, score and verdict
    shown: Sequence[tuple[UUID, str, float]]  # node, URI and score
    projects: Sequence[str]
    only_projects: bool
    duration_ms: float
    degraded: str = ""
    call_kind: str = ""
    prompt: str = ""
    block: str = ""


@bookkeeping
def log_recall(entry: Entry) -> None:
    uuids, uris, scores = map(as_array, zip(*entry.shown, strict=True) if entry.shown else ((), (), ()))
    columns = {
        "person_id": acting_person(),
        "phase": entry.phase.value,
        "outcome": entry.outcome.value,
        "projects": as_array(entry.projects),
        "degraded": entry.degraded[:MAX_CAUSE_CHARS],
        "ranking": json.dumps([(uri, round(score, 3), verdict) for uri, score, verdict in entry.ranking]),
        "uuids": uuids,
        "uris": uris,
        "scores": scores,
    }
    fetch(INSERT, vars(entry) | columns)


def had_startup_recall(session_id: str, within: timedelta) -> bool:
    recent = LoggedRecall.objects.filter(session_id=session_id, created_at__gt=timezone.now() - within)
    return bool(session_id) and recent.filter(phase=Phase.STARTUP).exclude(outcome=Outcome.TIMED_OUT).exists()


def conversation_of(query_id: str) -> str:
    return LoggedRecall.objects.filter(pk=as_query_id(query_id)).values_list("session_id", flat=True).first() or ""


def remember_tried(prompt: str, project: str, only_project: bool, session_id: str, call_kind: str = "") -> str:
    """Returns the id of the run, which is the same whenever one person tries the same."""
    prompt = masked(prompt)
    run_id = uuid5(NAMESPACE_URL, json.dumps([acting_person(), prompt, project, only_project, session_id, call_kind]))
    TriedPrompt(
        id=run_id, prompt=prompt, project=project, only_project=only_project, session_id=session_id, call_kind=call_kind
    ).save()
    return run_id.hex


def as_query_id(text: str) -> UUID:
    """Text that is no UUID gives one that nothing has."""
    try:
        return UUID(text.strip())
    except ValueError:
        return UUID(int=0)
