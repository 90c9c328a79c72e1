"""What reports count in the log. One definition counts a row while it is there, and adds it to its day when it goes."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from common.db.sql import fetch

SOON_AFTER_HINT = timedelta(minutes=30)
LATEST_OPENS = 2000  # by which the map chooses, so they stay however old they are


@dataclass(frozen=True)
class Counted:
    """The expressions are about one row of `table`, named `entry`."""

    table: str
    sums: str
    keys: dict[str, str]  # besides the person, the day and the runtime
    counts: dict[str, str]  # each a condition
    primary_key: str = "id"
    may_go: str = "true"

    @property
    def everything(self) -> str:
        """For a `from`. A day's sums are dated at its midnight."""
        return f"""(
            select person_id, created_at, client_type, {self._expressions} from {self.table} entry
            union all select person_id, day, client_type, {", ".join(self.keys | self.counts)} from {self.sums}
        ) counted"""

    def fold(self, before: datetime, limit: int) -> int:
        """The oldest rows, in one statement, so that none is ever counted twice or not at all. Returns how many."""
        keys = ", ".join(["person_id", "day", "client_type", *self.keys])
        sql = f"""
        with gone as (
            delete from {self.table} entry where {self.primary_key} = any(array(
                select {self.primary_key} from {self.table} entry where created_at < %s and {self.may_go}
                order by created_at limit %s for update
            ))
            returning person_id, date_trunc('day', created_at, 'UTC') as day, client_type, {self._expressions}
        ), added as (
            insert into {self.sums} as sums ({keys}, {", ".join(self.counts)})
            select {keys}, {", ".join(f"sum({name})" for name in self.counts)} from gone group by {keys} order by {keys}
            on conflict ({keys}) do update
            set {", ".join(f"{name} = sums.{name} + excluded.{name}" for name in self.counts)}
        )
        select count(*) from gone
        """
        return int(fetch(sql, [before, limit])[0][0])

    @property
    def _expressions(self) -> str:
        counts = {name: f"({condition})::int" for name, condition in self.counts.items()}
        return ", ".join(f"{expression} as {name}" for name, expression in (self.keys | counts).items())


LINES = Counted(
    "analytics_shownline",
    "analytics_dailylines",
    keys={"node_uuid": "node_uuid", "on_tool_call": "on_tool_call"},
    counts={"shown": "true", "used": "used_at is not null", "without_ids": "used_at is null and opened_at is not null"},
)
RECALLS = Counted(
    "analytics_loggedrecall",
    "analytics_dailyrecalls",
    keys={"phase": "phase"},
    counts={
        "recalls": "true",
        "silent": "outcome = 'silent'",
        "degraded": "degraded <> ''",
        "timed_out": "outcome = 'timed_out'",
    },
    primary_key="query_id",
    may_go="not exists (select from analytics_shownline where recall_id = entry.query_id)",
)
OPENS = Counted(
    "analytics_opening",
    "analytics_dailyopens",
    keys={},
    counts={"opens": "true", "from_map": "from_map"},
    may_go=f"created_at < (select created_at from analytics_opening order by 1 desc offset {LATEST_OPENS - 1} limit 1)",
)
# A write goes to the hint just before it. One that names no conversation is known by its token.
FOLLOWED = f"""exists (
    select from memories_change change
    where change.person_id = entry.person_id and change.session_id in (entry.session_id, '')
        and change.actor = entry.actor and change.operation in ('create', 'update')
        and change.created_at between entry.created_at and least(
            entry.created_at + interval '{SOON_AFTER_HINT.total_seconds()} seconds',
            (select min(created_at) from analytics_savehint later where later.person_id = entry.person_id
                and later.session_id = entry.session_id and later.number > entry.number)
        )
)"""
HINTS = Counted(
    "analytics_savehint",
    "analytics_dailyhints",
    keys={"reason": "reason"},
    counts={"given": "true", "followed": FOLLOWED},
)
