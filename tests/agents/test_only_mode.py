"""In the mode `only`, no other project's memory reaches the agent by any route."""

import pytest

from agents.mcp.server import TOOLBOX
from analytics.models import LoggedRecall
from tests.support.api import refused
from tests.support.libraries import among_others
from tests.support.worker import catch_up

SECRET = "project://rival/quokka_ledger"
TEXT = "Invoices for Zephyrpay are reconciled every Friday by the finance team."
PROMPT = "When are Zephyrpay invoices reconciled?"
CALLS = {
    "lore_guidance": [{}],
    "lore_status": [{}],
    "lore_boot": [{}],
    "lore_list_domains": [{}],
    "lore_findings": [{}],
    "lore_get_node": [{"uri": uri} for uri in ("project://", "project://shop/quokka_ledger", "project://riva")],
    "lore_search": [{"query": PROMPT}, {"query": PROMPT, "domain": "project"}, {"query": "*", "domain": "project"}],
    "lore_create_node": [
        {"domain": "project", "parent_path": "shop", "content": TEXT, "glossary": [], "priority": priority}
        for priority in (0, 2)
    ],
    "lore_update_node": [{"uri": "project://shop", "content": TEXT}, {"uri": "project://riva", "append": "x"}],
    "lore_move_node": [{"old_uri": "project://shop/quokka_ledger", "new_uri": "project://shop/other"}],
    "lore_delete_node": [{"uri": "project://shop/quokka_ledger"}],
}


@pytest.fixture(autouse=True)
def library(api):
    api.create("project://shop", "The shop.")
    api.create("project://rival", "A rival.")
    api.create(SECRET, TEXT, glossary=["rival_term"], priority=0)
    for number in range(4):
        api.create(f"project://rival/rule_{number}", f"Rule {number}.", priority=0)
    api.start("s1", dir_name="shop", mode="only")
    api.start("open", dir_name="shop")


def replies(api, name, session_id):
    calls = ({"name": name, "arguments": {**arguments, "session_id": session_id}} for arguments in CALLS[name])
    return "\n".join(api.rpc("tools/call", call).json()["result"]["content"][0]["text"] for call in calls)


def test_no_tool_names_another_projects_memory(api):
    assert {tool.name for tool in TOOLBOX.listing.tools} == CALLS.keys()
    assert [name for name in CALLS if "rival" in replies(api, name, "s1")] == []
    assert "project (1)" in replies(api, "lore_list_domains", "s1")
    assert {name for name in CALLS if "rival" not in replies(api, name, "open")} <= {
        "lore_guidance",
        "lore_status",
        "lore_list_domains",
    }


@pytest.mark.parametrize(
    ("route", "query"),
    [("node", {"domain": "project"}), ("boot", {}), ("glossary", {}), ("search", {"q": PROMPT})],
)
def test_no_route_names_one(api, route, query):
    assert "rival" not in str(api.ok("GET", f"/browse/{route}", session_id="s1", **query))
    assert "rival" in str(api.ok("GET", f"/browse/{route}", session_id="open", **query))


def test_a_request_cannot_widen_its_conversation(api):
    assert SECRET not in api.scores(PROMPT, session_id="s1", project="rival")
    assert "rival" not in api.start("s1")  # resumed by a host that names no project


@pytest.mark.parametrize("uri", [SECRET, "project://rival/absent"])
def test_it_is_neither_opened_nor_changed_and_the_refusal_does_not_say_whether_it_exists(api, uri):
    assert "belongs to another project" in api.tool("lore_get_node", uri=uri, session_id="s1", fails=True)
    for method in ("PUT", "DELETE"):
        assert "`project://shop`" in refused(api.node(method, uri, {"content": "x", "session_id": "s1"}), 404)
    refused(api.try_create(uri, session_id="s1"), 404)
    assert api.read(SECRET)["content"] == TEXT


def test_a_project_that_is_not_stored_yet_can_be_created(api):
    api.start("s2", dir_name="New-Thing", mode="only")
    api.create("project://new_thing", session_id="s2")
    assert "new_thing" in api.tool("lore_get_node", uri="project://", session_id="s2")


def test_the_agent_is_told_its_id_and_a_prompt_alone_sets_the_mode(api):
    assert "session_id is s1" in api.start("s1", dir_name="shop", mode="only")
    reply = api.event("prompt.submit", project={"dir_name": "shop", "mode": "only"}, session_id="late", prompt=PROMPT)
    assert "rival" not in api.tool("lore_search", query=PROMPT, session_id="late")
    api.tool("lore_get_node", uri=SECRET, session_id="boot", query_id=reply["query_id"], fails=True)


@pytest.mark.parametrize("few", [1000, 0], ids=["scanned", "by the graph"])
def test_closer_memories_of_other_projects_take_no_places(api, model, monkeypatch, few):
    monkeypatch.setattr("memories.index.retrieval.FEW_NODES", few)
    api.create("core://invoices", "We reconcile the invoices of Zephyrpay at the end of each week, on Friday.")
    for number in range(60):
        api.create(f"project://rival/copy_{number}", PROMPT, glossary=["zephyrpay", "invoices"])
    among_others()
    assert api.shown(PROMPT, session_id="s1") == ["core://invoices"]


def test_a_replay_keeps_the_mode(api, model, owner):
    catch_up()
    api.prompt(PROMPT, "s1")
    query_id = LoggedRecall.objects.get(phase="prompt").pk
    assert SECRET not in owner.get("/recall", {"query_id": query_id}).text
    assert "Belongs to another project" in owner.get("/recall", {"query_id": query_id, "memory": SECRET}).text
    form = {"prompt": PROMPT, "project": "shop"}
    assert SECRET in owner.post("/recall", form, follow=True).text
    assert SECRET not in owner.post("/recall", form | {"only_project": "on"}, follow=True).text
