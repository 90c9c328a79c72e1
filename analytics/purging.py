"""Taking purged memories out of the recall log."""

from collections.abc import Sequence
from uuid import UUID

from analytics.models import Opening, ProbableMiss, ShownLine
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
CLEAR_RANKINGS = """
with gone as (
    select domain || '://' || path as uri from memories_revision where node_uuid = any(%(uuids)s)
    except select domain || '://' || path from memories_revision where node_uuid <> all(%(uuids)s)
)
update analytics_loggedrecall set ranking = (
    select coalesce(jsonb_agg(entry order by place), '[]')
    from jsonb_array_elements(ranking) with ordinality as entries (entry, place)
    where entry ->> 0 not in (select uri from gone)
)
where exists (select from jsonb_array_elements(ranking) as entry where entry ->> 0 in (select uri from gone))
"""


def clear_from_log(node_uuids: Sequence[UUID]) -> None:
    for statement in (CLEAR_BLOCKS, CLEAR_RANKINGS):
        execute(statement, {"uuids": list(node_uuids)})
    ShownLine.objects.filter(node_uuid__any=node_uuids).delete()
    Opening.objects.filter(node_uuid__any=node_uuids).delete()
    ProbableMiss.objects.filter(node_uuid__any=node_uuids).delete()
