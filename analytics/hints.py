"""The hints to save that agents were given, and whether a write followed."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from access.acting import acting_person
from analytics.conversations import NOT_CONVERSATIONS
from analytics.models import SaveHint
from analytics.sums import HINTS
from common.db.disk import bookkeeping
from common.db.sql import fetch
from memories.history import Author

MAX_HINTS = 3  # in a conversation

# Of two at the same moment, the constraint lets one through.
CLAIM = f"""
insert into analytics_savehint (person_id, created_at, actor, client_type, session_id, number, reason, node_uuid)
select %(person)s, now(), %(actor)s, %(client_type)s, %(session_id)s, count(*) + 1, %(reason)s, %(node_uuid)s::uuid
from analytics_savehint where person_id = %(person)s and session_id = %(session_id)s having count(*) < {MAX_HINTS}
on conflict do nothing returning set_config('synchronous_commit', 'off', true)
"""
FOLLOWED = f"""
select client_type, reason, sum(given), sum(followed) from {HINTS.everything}
where person_id = %(person)s and created_at >= %(since)s group by 1, 2 order by 3 desc, 1, 2
"""


@dataclass(frozen=True)
class HintTally:
    client_type: str
    reason: SaveHint.Reason
    given: int
    followed: int


@bookkeeping
def claim_hint(agent: Author, reason: SaveHint.Reason, close_uuid: UUID | None) -> bool:
    """Records one, unless the conversation has had its share. Without a conversation they cannot be counted."""
    hint = vars(agent) | {"person": acting_person(), "reason": reason.value, "node_uuid": close_uuid}
    return agent.session_id not in NOT_CONVERSATIONS and bool(fetch(CLAIM, hint))


def hint_tallies(since: datetime) -> list[HintTally]:
    rows = fetch(FOLLOWED, {"person": acting_person(), "since": since})
    return [HintTally(client_type, SaveHint.Reason(reason), *counts) for client_type, reason, *counts in rows]
