"""What the recall log says of each memory, summed in PostgreSQL for all people at once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.functions import Left

from access.models import Person
from analytics.models import LoggedRecall, Phase, ProbableMiss
from common.db.sql import fetch

WINDOW_DAYS = 30
SAMPLE = 12  # the latest prompts that stand for all of a memory's
PROMPT_CHARS = 300
LANGUAGE_SAMPLE, LEAST_LANGUAGE_SAMPLE = 1000, 100  # divided among the people, but no fewer for each
HAN = r"[\u3400-\u9fff]"

# A line counts against a memory only as far as its runtime opens lines at all: `expected` sums the runtimes' rates.
USE = f"""
with line as (
    select line.node_uuid, line.person_id as asker, line.client_type, line.created_at, line.recall_id,
        coalesce(used_at, opened_at) is not null as opened
    from analytics_shownline line join analytics_loggedrecall recall on recall.query_id = line.recall_id
    where line.created_at >= %(since)s and recall.created_at >= %(since)s and recall.phase = '{Phase.PROMPT}'
), runtime as (select asker, client_type, avg(opened::int)::float8 as rate from line group by 1, 2)
select node_uuid, count(*), count(*) filter (where opened), sum(rate),
    (array_agg(recall_id::text order by line.created_at desc) filter (where not opened))[1:{SAMPLE}]
from line join runtime using (asker, client_type) join memories_node node on node.uuid = line.node_uuid
where line.created_at >= node.updated_at group by 1
"""
WANTED = """
select person_id, node_uuid, recall_id, created_at from analytics_shownline
where created_at >= %(since)s and coalesce(used_at, opened_at) is not null
union all select person_id, node_uuid, query_id, created_at from analytics_probablemiss where created_at >= %(since)s
"""
# Each person's worst, then each one's second worst, and so on.
IN_TURNS = "order by row_number() over (partition by {person} order by count(*) desc, node_uuid), 1 limit %(limit)s"
ALL_CHINESE = f"(select bool_and(term ~ '{HAN}') from unnest(glossary) term)"
NO_CHINESE = f"glossary::text !~ '{HAN}'"
WANTED_IN_OTHER_LANGUAGE = f"""
with node as materialized (
    select uuid, {NO_CHINESE} as lacks_chinese from memories_node
    where glossary <> '{{}}' and ({NO_CHINESE} or {ALL_CHINESE})
)
select wanted.person_id, node_uuid, count(*), (array_agg(recall_id::text order by wanted.created_at desc))[1:{SAMPLE}]
from ({WANTED}) wanted join node on node.uuid = wanted.node_uuid
join analytics_loggedrecall recall on recall.query_id = wanted.recall_id
where recall.phase = '{Phase.PROMPT}' and prompt <> '' and (left(prompt, {PROMPT_CHARS}) ~ '{HAN}') = lacks_chinese
group by 1, 2 having count(*) >= %(least)s {IN_TURNS.format(person="wanted.person_id")}
"""
MISSED = f"""
select person_id, node_uuid, count(*), (array_agg(id order by created_at desc))[1:{SAMPLE}] from analytics_probablemiss
where created_at >= %(since)s group by 1, 2 having count(*) >= %(least)s {IN_TURNS.format(person="person_id")}
"""


@dataclass(frozen=True)
class Use:
    """Since the memory was last edited: the lines before that were about another text."""

    shown: int = 0
    opened: int = 0
    expected: float = 0  # opens, had it been as useful as the usual line
    unopened: list[str] | None = None  # query ids


@dataclass(frozen=True)
class Miss:
    id: int
    created_at: datetime
    query_id: str
    prompt: str
    search: str


def use_by_memory(since: datetime) -> dict[UUID, Use]:
    return {uuid: Use(*row) for uuid, *row in fetch(USE, {"since": since})}


def times_wanted(since: datetime) -> dict[int, Counter[UUID]]:
    """By person: opened from a block, or after a search."""
    wanted: dict[int, Counter[UUID]] = defaultdict(Counter)
    sql = f"select person_id, node_uuid, count(*) from ({WANTED}) wanted group by 1, 2"
    for person, uuid, count in fetch(sql, {"since": since}):
        wanted[person][uuid] = count
    return wanted


def latest_prompts(since: datetime) -> dict[int, dict[str, str]]:
    """By person."""
    people = Person.objects.values_list("pk", flat=True)
    limit = max(LANGUAGE_SAMPLE // len(people), LEAST_LANGUAGE_SAMPLE)
    recent = LoggedRecall.everyones.filter(created_at__gte=since, phase=Phase.PROMPT).order_by("-created_at")
    return {person: _starts(recent.filter(person=person), limit) for person in people}


def prompts_with_ids(query_ids: Iterable[str], *, everyones: bool = False) -> dict[str, str]:
    among = LoggedRecall.everyones if everyones else LoggedRecall.objects
    return _starts(among.filter(query_id__any=map(UUID, query_ids)))


def misses_with_ids(ids: Sequence[int]) -> dict[int, Miss]:
    """The acting person's."""
    rows = list(ProbableMiss.objects.filter(pk__any=ids))
    prompts = prompts_with_ids(str(row.query_id) for row in rows if row.query_id)
    return {
        row.pk: Miss(row.pk, row.created_at, str(row.query_id or ""), prompts.get(str(row.query_id), ""), row.search)
        for row in rows
    }


def _starts(recalls: QuerySet[LoggedRecall], limit: int | None = None) -> dict[str, str]:
    """Of the prompts that are still stored, by query id."""
    rows = recalls.exclude(prompt="").values_list("pk", Left("prompt", PROMPT_CHARS))[:limit]
    return {str(query_id): start for query_id, start in rows}
