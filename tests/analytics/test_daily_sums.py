import random
from dataclasses import replace
from datetime import timedelta
from uuid import uuid4

import pytest
from axes.models import AccessLog
from django.contrib.sessions.models import Session
from django.utils import timezone

from access.acting import FIRST_PERSON, NOBODY, acting_as
from analytics import reports, retention, sums
from analytics.hints import hint_tallies
from analytics.models import (
    Conversation,
    DailyLines,
    LoggedRecall,
    Opening,
    Outcome,
    Phase,
    ProbableMiss,
    Recap,
    SaveHint,
    ShownLine,
    ToolCalls,
)
from analytics.tasks import erase_prompts
from analytics.team_counts import team_counts
from memories.history import Author
from memories.models import Change, Node
from memories.purge import purge_memory
from tests.support.api import at_once
from tests.support.people import add_teammate

AGES = (0, 29, 89, 90, 91, 92, 200, 364, 365, 400)  # in days


def ago(days):
    return timezone.now() - timedelta(days=days)


def log(at, **fields):
    fields = {"phase": Phase.PROMPT, "outcome": Outcome.SILENT, "projects": [], "duration_ms": 1} | fields
    return LoggedRecall.objects.create(query_id=uuid4(), created_at=at, **fields)


def fill(rng, people, uuids):
    for number in range(40):
        at = ago(rng.choice(AGES) + rng.random())
        who = {"person_id": rng.choice(people), "client_type": rng.choice(["codex", ""])}
        recall = log(
            at,
            phase=rng.choice(Phase.values),
            outcome=rng.choice(Outcome.values),
            degraded=rng.choice(["", "x"]),
            **who,
        )
        for uuid in rng.sample(uuids, rng.randint(1, 3)) if recall.outcome == Outcome.SHOWN else ():
            times = {name: rng.choice([None, at]) for name in ("opened_at", "used_at")}
            line = {"node_uuid": uuid, "score": 1, "on_tool_call": recall.phase == "tool"}
            ShownLine.objects.create(recall=recall, created_at=at, **line, **times, **who)
        opening = Opening.objects.create(node_uuid=uuids[0], from_map=rng.random() < 0.5, **who)
        Opening.everyones.filter(pk=opening.pk).update(created_at=at)
        ToolCalls.everyones.get_or_create(day=at.date(), defaults={"calls": 50}, **who)
        session = {"session_id": str(number), "actor": "agent", **who}
        for hint in range(rng.randint(0, 3)):
            given = at + timedelta(minutes=10 * hint)
            SaveHint.objects.create(
                created_at=given, number=hint + 1, reason=rng.choice(["fix", "statement"]), **session
            )
        Change.everyones.create(operation="create", created_at=at + timedelta(minutes=rng.randint(0, 60)), **session)


def every_report(people, uuids):
    found = []
    for person in people:
        with acting_as(person):
            for days in (90, 92, 365):
                overview = replace(reports.overview(days), latency_ms=[])  # which is of the latest rows
                found += [overview, reports.most_shown(days), hint_tallies(reports.start_of(days)), team_counts(days)]
                found += [reports.use_of(uuid, days) for uuid in uuids]
    return found


@pytest.mark.parametrize("seed", range(3))
def test_every_report_is_the_same_after_old_rows_become_sums(api, monkeypatch, seed):
    people = [FIRST_PERSON, add_teammate("member").person.pk]
    for uri in ("notes://a", "notes://b", "personal://c"):
        api.create(uri)
    uuids = list(Node.objects.order_by("path").values_list("uuid", flat=True))
    fill(random.Random(seed), people, uuids)
    monkeypatch.setattr(retention, "BATCH_ROWS", 1 + 3 * seed)
    monkeypatch.setattr(sums, "OPENS", replace(sums.OPENS, may_go="true"))
    before = every_report(people, uuids)
    at_once(lambda _: erase_prompts(), range(2))
    assert every_report(people, uuids) == before
    for model in (LoggedRecall, ShownLine, Opening, SaveHint):
        assert model.everyones.exists() and not model.everyones.filter(created_at__lt=ago(91)).exists()

    assert DailyLines.everyones.filter(node_uuid=uuids[0]).exists()
    purge_memory(uuids[0], Author("test"))
    assert not DailyLines.everyones.filter(node_uuid=uuids[0]).exists()


def test_a_row_stays_for_as_long_as_its_prompt_is_to(api, owner):
    api.configure({"recall.log.keep_prompts_days": 200})
    for days in (199.9, 202):
        log(ago(days), prompt=f"Of {days} days ago.")
    erase_prompts()
    assert list(LoggedRecall.objects.values_list("prompt", flat=True)) == ["Of 199.9 days ago."]
    assert owner.get("/panels/analytics?days=365").context["report"].total.recalls == 2


def test_what_is_not_counted_goes_unless_it_is_still_needed(api):
    for session_id in ("over", "going on"):
        Conversation.objects.create(session_id=session_id, started_at=ago(100))
    log(ago(1), session_id="going on")
    Recap.objects.create(session_id="going on", first_recall=log(ago(100), session_id="going on"))
    for days in (100, 1):
        Session.objects.create(pk=str(days), expire_date=ago(days - 2))
        for model, fields in ((ProbableMiss, {}), (Opening, {"from_map": False})):
            model.objects.filter(pk=model.objects.create(node_uuid=uuid4(), **fields).pk).update(created_at=ago(days))
        AccessLog.objects.filter(pk=AccessLog.objects.create().pk).update(attempt_time=ago(days))
    with acting_as(NOBODY):
        erase_prompts()
    assert (Conversation.objects.get().session_id, Recap.objects.get().first_recall) == ("going on", None)
    assert [model.objects.count() for model in (Session, AccessLog, ProbableMiss, LoggedRecall)] == [1] * 4
    assert Opening.objects.count() == 2  # the map goes by the latest, however old
