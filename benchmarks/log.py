"""A month's recall log, in which a few memories get most of the lines."""

from analytics.models import LoggedRecall
from benchmarks.library import Filler
from common.db.sql import execute

RECALLS = 200_000

FILL = """
with recall as (
    insert into analytics_loggedrecall
        (query_id, created_at, client_type, session_id, phase, prompt, projects, outcome, degraded, block, ranking,
         duration_ms)
    select gen_random_uuid(), now() - interval '29 days' * (1 - n::float8 / %(count)s),
        (array['claudecode', 'codex', 'hermes'])[1 + n %% 3], 's' || n / 20, 'prompt',
        (%(prompts)s::text[])[1 + n %% cardinality(%(prompts)s::text[])], '{}',
        case when n %% 2 = 0 then 'shown' else 'silent' end, '', repeat('x', 200), '[]', 5 + 10 * random()
    from generate_series(1, %(count)s::int) n returning query_id, created_at, client_type, outcome
), nodes as (
    select row_number() over (order by id) as place, uuid, domain || '://' || path as uri from memories_node
), lines as materialized (
    select recall.*, 1 + floor(power(random(), 3) * (select count(*) from nodes))::bigint as place
    from recall, generate_series(1, 2) where outcome = 'shown'
)
insert into analytics_shownline (recall_id, created_at, actor, client_type, node_uuid, uri, score, used_at)
select query_id, created_at, '', client_type, uuid, uri, 0.8, case when random() < 0.3 then created_at end
from lines join nodes using (place) order by created_at
"""


def fill_log(filler: Filler) -> None:
    execute(f"truncate {LoggedRecall._meta.db_table} cascade")
    execute(FILL, {"count": RECALLS, "prompts": list(filler.prompts)})
    execute("vacuum analyze analytics_loggedrecall, analytics_shownline")


def log_is_full() -> bool:
    return LoggedRecall.everyones.count() >= RECALLS
