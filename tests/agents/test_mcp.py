import json

import pytest

from memories.models import Change
from tests.support.api import Api

NEW = {"content": "Text.", "priority": 2, "glossary": []}


def test_initialize_gives_the_guidance(api):
    params = {"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    result = api.rpc("initialize", params).json()["result"]
    assert (result["protocolVersion"], result["serverInfo"]["name"]) == ("2025-03-26", "lore")
    assert result["instructions"] == api.tool("lore_guidance")


def test_the_tools_have_plain_schemas_and_ask_for_both_ids(api):
    tools = {tool["name"]: tool for tool in api.rpc("tools/list", {}).json()["result"]["tools"]}
    assert len(tools) == 11
    assert "session_id and query_id" in tools["lore_get_node"]["description"]
    assert not any(keyword in json.dumps(tools) for keyword in ("anyOf", "$ref"))


def test_a_call_without_arguments_works(api):
    assert "Lore online" in api.rpc("tools/call", {"name": "lore_status"}).json()["result"]["content"][0]["text"]


def test_a_memory_is_created_changed_opened_moved_and_deleted(api):
    created = api.tool("lore_create_node", uri="p://a", content="One.", priority=2, glossary=["Redis", "redis", "old"])
    assert created.startswith("Created p://a\nGlossary: Redis, old\n\nThis memory has no disclosure")
    api.tool("lore_create_node", domain="p", parent_path="a", title="b", **NEW)
    updated = api.tool(
        "lore_update_node", uri="p://a", content=None, disclosure="When", glossary_add=["new"], glossary_remove=["old"]
    )
    assert updated.partition("\n\n")[0] == "Updated p://a\nVersion: 2\nTerms added: new\nTerms removed: old"
    assert api.tool("lore_get_node", uri="p://a") == (
        f"URI: p://a\nNode UUID: {api.read('p://a')['node_uuid']}\nPriority: 2\nDisclosure: When\n"
        f"Version: 2, last edited {api.read('p://a')['updated_at'][:10]}\nAuthor: test (mcp)\n\nOne.\n\n"
        "Children:\n- p://a/b (priority: 2)\n  Text.\n\nGlossary keywords: Redis, new"
    )
    assert api.tool("lore_move_node", old_uri="p://a", new_uri="p://c") == "Moved p://a → p://c"
    assert api.tool("lore_list_domains").startswith("- p (1)")
    assert "recursive" in api.tool("lore_delete_node", fails=True, uri="p://c")
    assert api.tool("lore_delete_node", uri="p://c", recursive=True, session_id="s1") == "Deleted p://c"
    assert set(Change.objects.values_list("client_type", flat=True)) == {"mcp"}
    assert Change.objects.get(operation="delete").session_id == "s1"


def test_search_gives_content_then_snippets_or_says_that_nothing_matched(api):
    api.create("p://a", "Kestrel kestrel\nfirst")
    api.create("p://b", "Kestrel and many other words\nsecond")
    text = api.tool("lore_search", query="kestrel", content_limit=1)
    assert "   via: kestrel\n   ---\nKestrel kestrel\nfirst" in text
    assert "\n   Kestrel and many other words second" in text
    assert api.tool("lore_search", query="absent").startswith("No memory matched")
    assert "- p://b" in api.tool("lore_search", query="*", domain="p")


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("lore_nope", {}, "lore_search"),
        ("lore_get_node", {}, "`uri`: Field required"),
        ("lore_get_node", {"uri": "p://missing"}, "no memory"),
        ("lore_search", {"query": "x", "limit": 0}, "`limit`"),
        ("lore_create_node", NEW | {"priority": 1.5}, "`priority`"),
        ("lore_create_node", NEW | {"uri": "p://a", "title": "b"}, "disagrees"),
    ],
)
def test_a_failure_is_a_tool_error_that_names_its_cause(api, name, arguments, cause):
    assert cause in api.tool(name, fails=True, **arguments)


def test_transport_errors_are_json_rpc_errors(api):
    unauthorized = Api("wrong").rpc("ping", {})
    assert (unauthorized.status_code, unauthorized.json()["error"]["code"]) == (401, -32000)
    garbled = api.send("POST", "/mcp", b"{", headers={"Accept": "application/json, text/event-stream"})
    assert (garbled.status_code, garbled.json()["error"]["code"]) == (400, -32700)
    assert api.send("GET", "/mcp").status_code == 405


@pytest.mark.parametrize("blank", ["", " \n"])
def test_blanks_in_optional_fields_mean_not_given_on_every_tool(api, blank):
    api.create("p://a", "Kestrels nest.", disclosure="When birding")
    tools = {tool["name"]: tool["inputSchema"] for tool in api.rpc("tools/list", {}).json()["result"]["tools"]}
    calls = {
        "lore_update_node": {"uri": "p://a", "glossary_add": ["hawk"], "old_text": "", "new_text": ""},
        "lore_create_node": NEW | {"uri": "p://b", "glossary": blank},
        "lore_get_node": {"uri": "p://a"},
        "lore_search": {"query": "kestrels"},
        "lore_move_node": {"old_uri": "p://b", "new_uri": "p://c"},
        "lore_delete_node": {"uri": "p://c"},
    }
    for name, given in (calls | {name: {} for name in tools if name not in calls}).items():
        api.tool(name, **dict.fromkeys(tools[name]["properties"], blank) | given)
    node = api.read("p://a")
    assert (node["content"], node["disclosure"]) == ("Kestrels nest.", "When birding")


@pytest.mark.parametrize("beside", [{}, {"content": ""}, {"priority": 3}, {"version": 0}])
def test_a_blank_disclosure_still_clears_it(api, beside):
    api.create("p://a", "Kestrels nest.", disclosure="When birding")
    api.tool("lore_update_node", uri="p://a", disclosure="", **beside)
    assert api.read("p://a")["content"] == "Kestrels nest."
    assert not api.read("p://a")["disclosure"]


def test_lists_and_numbers_may_come_as_json_in_a_string_and_text_stays_text(api):
    created = api.tool("lore_create_node", uri="p://a", content='["x"] y', priority="3", glossary='["Redis", "缓存"]')
    assert "Glossary: Redis, 缓存" in created
    edit = {"glossary_remove": '["Redis"]', "version": "1", "priority": "null", "old_text": " y", "new_text": ""}
    assert "Terms removed: Redis" in api.tool("lore_update_node", uri="p://a", **edit)
    assert (api.read("p://a")["content"], api.read("p://a")["priority"]) == ('["x"]', 3)
    assert "`glossary_add`" in api.tool("lore_update_node", fails=True, uri="p://a", glossary_add="[" * 5000)
