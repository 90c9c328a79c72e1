from datetime import timedelta

import pytest
from django.utils import timezone

from analytics.models import LoggedRecall
from analytics.tasks import erase_prompts
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds
from tests.support.worker import catch_up


@pytest.fixture(autouse=True)
def library(api, model):
    add_refunds(api)
    catch_up()


def ask(api, runtime, prompt=REFUNDS_PROMPT, session_id=""):
    return api.event("prompt.submit", runtime, prompt=prompt, session_id=session_id)["query_id"]


def test_the_log_is_filtered_and_searched_by_either_id(api, owner):
    shown, silent = ask(api, "codex", session_id="s1"), ask(api, "pi", "Why do volcanoes glow?")
    LoggedRecall.objects.filter(pk=silent).update(created_at=timezone.now() - timedelta(days=3))
    yesterday = (timezone.now() - timedelta(days=1)).date()
    for query, wanted in [
        ({}, [shown, silent]),
        ({"id": f" {silent} "}, [silent]),
        ({"id": "s1"}, [shown]),
        ({"runtime": "pi"}, [silent]),
        ({"outcome": "shown"}, [shown]),
        ({"outcome": "degraded"}, []),
        ({"first_day": yesterday}, [shown]),
        ({"last_day": yesterday}, [silent]),
        ({"last_day": "9999-12-31"}, []),
    ]:
        assert [str(entry.pk) for entry in owner.get("/recall/log", query).context["entries"]] == wanted


def test_a_replay_sets_what_was_received_beside_what_would_be(api, owner):
    block = api.prompt(REFUNDS_PROMPT)
    api.node("DELETE", REFUNDS)
    context = owner.get("/recall", {"query_id": LoggedRecall.objects.get().pk}).context
    assert (context["run"].logged.block, context["run"].logged.ranking[0][0]) == (block, REFUNDS)
    assert context["recall_block"] == ""


def test_prompts_are_erased_after_their_days_or_when_storing_is_turned_off(api, owner):
    old, recent = ask(api, "codex"), ask(api, "codex")
    LoggedRecall.objects.filter(pk=old).update(created_at=timezone.now() - timedelta(days=31))
    erase_prompts()
    assert [str(entry.pk) for entry in LoggedRecall.objects.exclude(prompt="")] == [recent]
    api.configure({"recall.log.store_prompts": False})
    ask(api, "codex")
    assert list(LoggedRecall.objects.values_list("prompt", "block")) == [("", "")] * 3
    assert "cannot be replayed" in owner.get("/recall", {"query_id": old}).text


def test_ignoring_recall_and_dropping_the_ids_are_told_apart(api, owner):
    def open_as(runtime):
        api.ok("GET", "/browse/node", domain="project", path="tidepool/refunds", client_type=runtime)

    for _ in range(10):
        ask(api, "pi")
        ask(api, "codex")
        api.rpc("tools/call", {"name": "lore_get_node", "arguments": {"uri": REFUNDS}}, client_type="codex")
        query_id = ask(api, "hermes")
        open_as("hermes")
        api.ok("POST", "/browse/recall/usage", {"query_id": query_id})
    ask(api, "pi", "Why do volcanoes glow?")
    report = owner.get("/panels/analytics").context["report"]
    assert {
        name: (t.shown, t.used, t.without_ids, t.ignores_recall, t.drops_ids) for name, t in report.by_runtime.items()
    } == {
        "pi": (10, 0, 0, True, False),
        "codex": (10, 0, 10, False, True),
        "hermes": (10, 10, 0, False, False),
    }
    assert (report.total.recalls, report.total.silent, list(report.by_day.values())[-1]) == (31, 1, report.total)
    ((node, tally),) = owner.get("/panels/analytics/memories").context["rows"]
    assert (str(node.uri), tally.shown, tally.used) == (REFUNDS, 30, 10)


def test_the_log_is_searched_by_prompt(api, owner):
    for prompt in ("Where do Kestrels nest?", "100% of otters"):
        api.prompt(prompt)
    for typed, start in (("kestrel", "Where do Kestrels nest?"), ("%", "100% of otters")):
        assert [entry.start for entry in owner.get("/recall/log", {"prompt": typed}).context["entries"]] == [start]
