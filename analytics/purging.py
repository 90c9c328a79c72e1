"""Taking purged memories out of everyone's recall log."""

from collections.abc import Sequence
from uuid import UUID

from analytics.models import DailyLines, Opening, ProbableMiss, ShownLine
from common.db.sql import execute

# A block's line is `score | URI | cues`, with a middle dot of the URI written as a bullet.
CLEAR_BLOCKS = """
update analytics_loggedrecall set block = (
    select coalesce(string_agg(line, E'\\n' order by place), '')
    from string_to_table(block, E'\\n') with ordinality as lines (line, place)
    where split_part(line, ' | ', 2) <> all(shown.uris)
)
from (
    select recall_id, array_agg(translate(uri, '·', '•')) as uris
    from analytics_shownline where node_uuid = any(%(uuids)s) group by recall_id
) as shown
where query_id = shown.recall_id
"""
# A ranking has only URIs. Each that these memories ever had goes, unless another memory has had it too.
# A personal URI names another memory in each person's log.
IS_GONE = """(
    entry ->> 0 in (select uri from gone where person_id is null)
    or (recall.person_id, entry ->> 0) in (select person_id, uri from gone where person_id is not null)
)"""
CLEAR_RANKINGS = f"""
with gone as (
    select person_id, domain || '://' || path as uri from memories_revision where node_uuid = any(%(uuids)s)
    except select person_id, domain || '://' || path from memories_revision where node_uuid <> all(%(uuids)s)
)
update analytics_loggedrecall recall set ranking = (
    select coalesce(jsonb_agg(entry order by place), '[]')
    from jsonb_array_elements(ranking) with ordinality as entries (entry, place)
    where not {IS_GONE}
)
where exists (select from jsonb_array_elements(ranking) as entry where {IS_GONE})
"""


def clear_from_log(node_uuids: Sequence[UUID]) -> None:
    for statement in (CLEAR_BLOCKS, CLEAR_RANKINGS):
        execute(statement, {"uuids": list(node_uuids)})
    ShownLine.everyones.filter(node_uuid__any=node_uuids).delete()
    DailyLines.everyones.filter(node_uuid__any=node_uuids).delete()
    Opening.everyones.filter(node_uuid__any=node_uuids).delete()
    ProbableMiss.everyones.filter(node_uuid__any=node_uuids).delete()
