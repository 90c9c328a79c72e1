"""Counting tool calls, and what a conversation has been offered so far."""

import zlib
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone

from access.acting import acting_person
from analytics.conversations import NOT_CONVERSATIONS, context_of
from common.db.disk import bookkeeping
from common.db.locks import Lock, lock_until_commit
from common.db.sql import execute, fetch

COUNT = """
with counted as (
    insert into analytics_toolcalls as day (person_id, day, client_type, calls) values (%s, %s, %s, 1)
    on conflict (person_id, day, client_type) do update set calls = day.calls + 1
)
select set_config('synchronous_commit', 'off', true)
"""
# Since its latest start, which may have followed a compaction.
OFFERED = """
select line.node_uuid, phase = 'tool' and recall.created_at > coalesce(
    (select max(created_at) from analytics_loggedrecall
     where person_id = %(person)s and session_id = %(id)s and phase = 'prompt'), '-infinity'
)
from analytics_loggedrecall recall join analytics_shownline line on recall_id = query_id
where recall.person_id = %(person)s and session_id = %(id)s and recall.created_at >= coalesce(
    (select started_at from analytics_conversation where person_id = %(person)s and session_id = %(id)s), '-infinity'
)
"""


class Offered(NamedTuple):
    uuids: frozenset[UUID] = frozenset()  # shown in any block, or opened
    lines_in_turn: int = 0  # on tool calls, since the latest prompt


@bookkeeping
def count_tool_call(client_type: str) -> None:
    execute(COUNT, [acting_person(), timezone.localdate(), client_type])


def offered_in(session_id: str) -> Offered:
    if session_id in NOT_CONVERSATIONS:
        return Offered()
    lines = fetch(OFFERED, {"person": acting_person(), "id": session_id})
    uuids = [*(uuid for uuid, _ in lines), *map(UUID, context_of(session_id).opened)]
    return Offered(frozenset(uuids), sum(in_turn for _, in_turn in lines))


def take_turns_in(session_id: str) -> None:
    """Until the commit. A host runs calls side by side, and each must see what the others have shown."""
    lock_until_commit(Lock.OFFERS, zlib.crc32(f"{acting_person()} {session_id}".encode()) >> 1)
