"""Shown, Used and the rest of the acting person, summed over the last days."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import date, datetime, timedelta
from uuid import UUID

from django.db.models import Sum
from django.utils import timezone

from access.acting import acting_person
from analytics import sums
from analytics.models import ProbableMiss, ToolCalls
from common.db.sql import fetch
from memories.models import Node

LATENCY_SAMPLE = 5000  # the latest recalls
MEMORIES_LISTED = 10
# With fewer lines than this, or more use than that, nothing is concluded about an agent.
ENOUGH_SHOWN, LOW_RATE = 10, 0.1

OWN = "person_id = %(person)s and created_at >= %(since)s"
USE = f"sum(shown), sum(used), sum(without_ids) from {sums.LINES.everything}"
RECALLS = f"sum(recalls), sum(silent), sum(degraded), sum(timed_out) from {sums.RECALLS.everything}"
DAY = "date_bin('1 day', created_at, %(since)s)"
RECALLS_BY_DAY = f"select {DAY}, client_type, phase = 'tool', {RECALLS} where {OWN} group by 1, 2, 3"
USE_BY_DAY = f"select {DAY}, client_type, on_tool_call, {USE} where {OWN} group by 1, 2, 3"
FROM_MAP_BY_DAY = f"""
select {DAY}, client_type, sum(from_map) from {sums.OPENS.everything} where {OWN} and from_map > 0 group by 1, 2
"""
LATENCY = f"""
select percentile_cont(array[0.5, 0.95]) within group (order by duration_ms) from (
    select duration_ms from analytics_loggedrecall where {OWN} and phase <> 'tool'
    order by created_at desc limit {LATENCY_SAMPLE}
) latest
"""


@dataclass
class Tally:
    shown: int = 0
    used: int = 0
    without_ids: int = 0  # opened soon after it was shown, but with no ids to prove it
    recalls: int = 0
    silent: int = 0
    degraded: int = 0
    timed_out: int = 0
    from_map: int = 0  # opened by its title, with no line shown and no search

    def add(self, other: "Tally") -> None:
        for field in fields(self):
            setattr(self, field.name, getattr(self, field.name) + getattr(other, field.name))

    @property
    def unopened(self) -> int:
        return self.shown - self.used - self.without_ids

    @property
    def answered(self) -> int:
        return self.recalls - self.silent - self.timed_out

    @property
    def drops_ids(self) -> bool:
        return self.without_ids > max(self.used, 1)

    @property
    def ignores_recall(self) -> bool:
        return self.shown >= ENOUGH_SHOWN and self.used + self.without_ids < LOW_RATE * self.shown


@dataclass(frozen=True)
class Overview:
    total: Tally
    by_runtime: dict[str, Tally]
    by_day: dict[date, Tally]
    latency_ms: list[float]  # the median and the 95th percentile
    on_tool_calls: dict[str, Tally]  # by runtime. Their lines are in the other tallies too, but the calls are not


def start_of(days: int) -> datetime:
    return timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=days - 1)


def overview(days: int) -> Overview:
    since = start_of(days)
    window = _own_since(since)
    rows = []
    on_tool_calls: dict[str, Tally] = defaultdict(Tally)
    for day, runtime, is_tool_call, *counts in fetch(RECALLS_BY_DAY, window):
        if is_tool_call:
            on_tool_calls[runtime].add(Tally(0, 0, 0, *counts))
        else:
            rows.append((day, runtime, Tally(0, 0, 0, *counts)))
    for day, runtime, is_tool_call, *counts in fetch(USE_BY_DAY, window):
        rows.append((day, runtime, Tally(*counts)))
        if is_tool_call:
            on_tool_calls[runtime].add(Tally(*counts))
    rows += [(day, runtime, Tally(from_map=count)) for day, runtime, count in fetch(FROM_MAP_BY_DAY, window)]
    total, by_day = Tally(), [Tally() for _ in range(days)]
    by_runtime: dict[str, Tally] = defaultdict(Tally)
    for day, runtime, tally in rows:
        for sum_of in (total, by_runtime[runtime], by_day[min((day - since).days, days - 1)]):
            sum_of.add(tally)
    return Overview(
        total,
        dict(sorted(by_runtime.items(), key=lambda pair: -pair[1].recalls)),
        {since.date() + timedelta(days=number): tally for number, tally in enumerate(by_day)},
        fetch(LATENCY, window)[0][0] or [],
        _with_unlogged_calls(on_tool_calls, since),
    )


def _with_unlogged_calls(logged: dict[str, Tally], since: datetime) -> dict[str, Tally]:
    """A call that showed nothing was only counted."""
    counted = ToolCalls.objects.filter(day__gte=since.date()).values_list("client_type").annotate(sent=Sum("calls"))
    return {
        runtime: replace(logged[runtime], recalls=calls, silent=calls - logged[runtime].answered)
        for runtime, calls in counted.order_by("-sent")
    }


def most_shown(days: int) -> list[tuple[Node, Tally]]:
    """Of the memories that still exist."""
    sql = f"select node_uuid, {USE} where {OWN} group by 1 order by 2 desc, 1 limit {4 * MEMORIES_LISTED}"
    tallies = {uuid: Tally(*counts) for uuid, *counts in fetch(sql, _own_since(start_of(days)))}
    nodes = _existing(tallies)
    return [(nodes[uuid], tally) for uuid, tally in tallies.items() if uuid in nodes][:MEMORIES_LISTED]


def use_of(node_uuid: UUID, days: int) -> dict[str, Tally]:
    """By runtime. Those of a shared memory are everyone's."""
    is_shared = Node.objects.filter(uuid=node_uuid, person=None).exists()
    lines = "created_at >= %(since)s" if is_shared else OWN
    sql = f"select client_type, {USE} where {lines} and node_uuid = %(uuid)s group by 1 order by 2 desc"
    rows = fetch(sql, _own_since(start_of(days)) | {"uuid": node_uuid})
    return {runtime: Tally(*counts) for runtime, *counts in rows}


def latest_misses(days: int) -> list[tuple[Node, ProbableMiss]]:
    misses = ProbableMiss.objects.filter(created_at__gte=start_of(days)).order_by("-created_at")[:MEMORIES_LISTED]
    nodes = _existing(miss.node_uuid for miss in misses)
    return [(nodes[miss.node_uuid], miss) for miss in misses if miss.node_uuid in nodes]


def _own_since(since: datetime) -> dict[str, object]:
    return {"person": acting_person(), "since": since}


def _existing(uuids: Iterable[UUID]) -> dict[UUID, Node]:
    return {node.uuid: node for node in Node.objects.filter(uuid__any=uuids).defer("content")}
