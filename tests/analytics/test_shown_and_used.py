import pytest

from analytics.models import LoggedRecall, ShownLine
from tests.support.api import Api
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds
from tests.support.worker import catch_up


@pytest.fixture(autouse=True)
def library(api, model):
    add_refunds(api)
    catch_up()


def show(api, session_id="s1", runtime="codex"):
    return api.event("prompt.submit", runtime, session_id=session_id, prompt=REFUNDS_PROMPT)["query_id"]


def report(api, query_id, **fields):
    return api.ok("POST", "/browse/recall/usage", {"query_id": query_id, "session_id": "placeholder", **fields})[
        "updated_count"
    ]


def test_shown_and_used_are_kept_for_each_runtime(api):
    show(api, "s1", "codex")
    api.tool("lore_get_node", uri=REFUNDS, session_id="s2", query_id=show(api, "s2", "pi"))
    lines = {line.recall.client_type: (line.uri, line.used_at is not None) for line in ShownLine.objects.all()}
    assert lines == {"codex": (REFUNDS, False), "pi": (REFUNDS, True)}


def test_a_use_counts_once_and_only_for_what_was_shown(api):
    query_id = show(api)
    assert report(api, query_id, success=False) == 0
    assert report(api, query_id, node_uris=["project://tidepool"]) == 0
    assert report(api, "not-an-id") == 0
    assert [report(api, query_id), report(api, query_id, node_uris=[REFUNDS])] == [1, 0]


def test_silence_is_logged_with_no_line_and_a_search_not_at_all(api):
    api.prompt("Why do volcanoes glow at night?")
    api.search(REFUNDS_PROMPT)
    assert LoggedRecall.objects.get().outcome == "silent"
    assert not ShownLine.objects.exists()


def test_the_log_outlives_the_memory(api):
    query_id = show(api)
    api.node("DELETE", REFUNDS)
    assert report(api, query_id, node_uris=[REFUNDS]) == 1


def test_an_opened_memory_is_held_back_in_that_conversation_for_ten_prompts(api):
    report(api, show(api))
    assert REFUNDS in api.prompt(REFUNDS_PROMPT, "another")
    assert [REFUNDS in api.prompt(REFUNDS_PROMPT) for _ in range(11)] == [False] * 10 + [True]


@pytest.mark.parametrize("release", [lambda api: api.update(REFUNDS, glossary_add=["new"]), lambda api: api.start()])
def test_an_edit_or_a_session_start_releases_it(api, release):
    api.tool("lore_get_node", uri=REFUNDS, session_id="s1")
    assert api.prompt(REFUNDS_PROMPT) == ""
    release(api)
    assert REFUNDS in api.prompt(REFUNDS_PROMPT)


@pytest.mark.parametrize("session_id", ["", " ", "boot"])
def test_nothing_is_held_back_without_a_real_conversation(api, session_id):
    assert report(api, show(api, session_id)) == 1
    assert REFUNDS in api.prompt(REFUNDS_PROMPT, session_id)


def test_an_open_counts_for_the_recall_that_it_names_and_for_no_other(api):
    first, _ = show(api, "s1"), show(api, "s2")
    for _ in range(2):
        api.tool("lore_get_node", uri=REFUNDS, query_id=first)
    assert [(bool(line.used_at), line.opened_at) for line in ShownLine.objects.order_by("pk")] == [
        (True, None),
        (False, None),
    ]


def test_an_open_without_ids_is_likely_used_only_by_the_same_client(api):
    show(api)
    Api(api.ok("POST", "/tokens", {"name": "other"})["token"]).tool("lore_get_node", uri=REFUNDS)
    assert ShownLine.objects.get().opened_at is None
    api.tool("lore_get_node", uri=REFUNDS)
    assert (bool(ShownLine.objects.get().opened_at), ShownLine.objects.get().used_at) == (True, None)


def test_a_search_and_then_an_open_of_what_was_not_shown_is_a_probable_miss(api, owner):
    query_id = api.event("prompt.submit", "codex", prompt="why do volcanoes glow?")["query_id"]
    api.tool("lore_get_node", uri="project://tidepool")  # only browsing
    api.tool("lore_search", query="zephyrpay")
    for _ in range(2):
        api.tool("lore_get_node", uri=REFUNDS)
    ((node, miss),) = owner.get("/panels/analytics/memories").context["misses"]
    assert (str(node.uri), miss.search, str(miss.query_id)) == (REFUNDS, "zephyrpay", query_id)
