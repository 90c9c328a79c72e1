import threading
from contextlib import contextmanager

import psycopg
import pytest
from django.db import connection

from analytics.models import LoggedRecall, ShownLine
from common.db.sql import fetch
from recall.pipeline.deadline import Deadline, OutOfTime
from recall.services import READ_AHEAD_MS
from tests.support.endpoint import DRIP, HANG
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds
from tests.support.worker import catch_up

NOTICE = "Recall took longer than 1 seconds and was skipped. Use lore_search for detailed related memories."


@pytest.fixture(autouse=True)
def library(api, endpoint):
    add_refunds(api)
    catch_up()
    api.configure({"recall.safety.timeout_ms": 500})


@contextmanager
def locked(table):
    with psycopg.connect(**connection.get_connection_params()) as other:
        other.execute(f"lock table {table}")
        yield


def test_a_slow_database_gives_only_the_notice_and_nothing_counts_as_shown(api):
    with locked("memories_posting"):
        reply = api.recall(REFUNDS_PROMPT)
    assert reply["items"] == [
        {
            "uri": "notice://recall/timeout",
            "score": None,
            "score_display": None,
            "cues": [NOTICE],
            "matched_on": ["notice"],
            "source": None,
        }
    ]
    assert (reply["candidates"], "event_log" in reply) == ([], False)
    assert (LoggedRecall.objects.get().outcome, ShownLine.objects.count()) == ("timed_out", 0)
    assert api.shown(REFUNDS_PROMPT) == [REFUNDS]


@pytest.mark.parametrize("table", ["memories_posting", "memories_node"])
def test_the_deadline_also_bounds_prompts_and_session_start(api, table):
    with locked(table):
        prompt, start = api.prompt(REFUNDS_PROMPT), api.start(dir_name="tidepool", repo_name="other")
    assert prompt == f'<recall session_id="s1">\n | notice://recall/timeout | {NOTICE}\n</recall>'
    assert start.startswith("# Long-term memory")
    assert start.count(NOTICE) == 1


def test_a_log_that_cannot_be_written_does_not_cost_the_answer(api):
    with locked("analytics_loggedrecall"):
        assert api.shown(REFUNDS_PROMPT) == [REFUNDS]


def test_a_bill_that_cannot_be_written_does_not_cost_the_answer(api):
    with locked("analytics_senttext"):
        assert REFUNDS in api.prompt(REFUNDS_PROMPT)


def test_a_cancellation_never_strikes_a_later_query():
    outcomes = set()
    for step in range(40):  # some end just as they are cancelled
        try:
            with Deadline(6).over_queries():
                fetch("select pg_sleep(%s)::text", [step / 2000 if step < 39 else 5.0])
            outcomes.add("ended")
        except OutOfTime:
            outcomes.add("cancelled")
        assert fetch("select 1 from pg_sleep(0.005)") == [(1,)]
    assert "cancelled" in outcomes


def test_a_read_that_is_slow_but_within_the_limit_still_answers(api):
    api.configure({"recall.safety.timeout_ms": 10_000})
    with psycopg.connect(**connection.get_connection_params()) as other:
        other.execute("lock table analytics_conversation")
        threading.Timer(2 * READ_AHEAD_MS / 1000, other.rollback).start()
        assert REFUNDS in api.prompt(REFUNDS_PROMPT)


@pytest.mark.parametrize("stall", [HANG, DRIP])
def test_a_slow_embedder_leaves_keywords_and_its_own_notice_only_if_they_show_nothing(api, endpoint, stall):
    endpoint.fault = lambda request: stall
    assert api.shown(REFUNDS_PROMPT) == [REFUNDS]
    assert api.shown("Why do volcanoes glow at night?") == ["notice://recall/slow_embedder"]
    entry = LoggedRecall.objects.latest("created_at")
    assert (entry.outcome, bool(entry.degraded), "took longer" in entry.block) == ("silent", True, False)
    assert "recall.safety.timeout_ms" in api.index()["error"]
