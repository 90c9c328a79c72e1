"""A prompt makes few queries, and what a process remembers to that end is never stale, nor another person's."""

from django.db import connection, transaction

from tests.support.libraries import REFUNDS_PROMPT, add_refunds
from tests.support.people import add_teammate
from tests.support.worker import catch_up


def from_hook(api, prompt="Why do volcanoes glow at night?"):
    body = {
        "runtime": {"runtime_family": "claudecode"},
        "event": {"name": "prompt.submit"},
        "normalized": {"session_id": "s1", "prompt": prompt},
        "project": {"dir_name": "shop"},
        "wants_tool_watch": True,
    }
    return api.ok("POST", "/lifecycle/event", body)


def watched(api):
    return from_hook(api)["tool_watch"]["globs"]


def test_a_hooks_prompt_reads_the_nodes_and_postings_only_to_retrieve(api, endpoint):
    add_refunds(api)
    catch_up()
    from_hook(api)
    queries = []
    with connection.execute_wrapper(lambda execute, sql, *rest: queries.append(sql) or execute(sql, *rest)):
        assert from_hook(api, REFUNDS_PROMPT)["node_uris"]
    for table in ("memories_posting", "memories_followedrepository", "from analytics_conversation"):
        assert sum(table in sql for sql in queries) == 1, table


def test_the_next_prompt_sees_every_kind_of_write(api):
    api.create("notes://first")
    assert watched(api) == []
    api.create("project://shop", paths=["src/**"])
    assert watched(api) == ["src/**"]
    api.update("project://shop", paths=["lib/**"])
    assert watched(api) == ["lib/**"]
    api.move("project://shop", "project://other")
    assert watched(api) == []
    api.move("project://other", "notes://other")
    assert watched(api) == ["lib/**"]
    api.node("DELETE", "notes://other")
    assert watched(api) == []


def test_a_write_that_was_rolled_back_leaves_nothing_remembered(api):
    api.create("notes://first")
    with transaction.atomic():
        api.create("notes://tried", paths=["tried/**"])
        assert watched(api) == ["tried/**"]
        transaction.set_rollback(True)
    api.create("notes://kept", paths=["kept/**"])
    assert watched(api) == ["kept/**"]


def test_nobody_gets_what_was_remembered_for_another(api):
    other = add_teammate("other")
    api.create("personal://diary", paths=["diary/**"])
    assert [watched(each) for each in (api, other.api, api)] == [["diary/**"], [], ["diary/**"]]
