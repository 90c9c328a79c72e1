"""Whichever tool can change a boot memory is marked destructive. For Codex, an ordinary update is not."""

import pytest


def destructive_tools(api, client_type):
    tools = api.rpc("tools/list", {}, client_type=client_type).json()["result"]["tools"]
    assert len({tool["name"] for tool in tools}) == len(tools)
    assert all(tool["description"] for tool in tools)
    return {tool["name"] for tool in tools if tool["annotations"]["destructiveHint"]}


def codex(api, name, **arguments):
    result = api.rpc("tools/call", {"name": name, "arguments": arguments}, client_type="codex").json()["result"]
    return result["content"][0]["text"]


def test_codex_updates_unasked_and_other_clients_keep_one_tool(api):
    assert destructive_tools(api, "codex") == {"lore_delete_node", "lore_update_boot"}
    assert destructive_tools(api, "") == {"lore_delete_node", "lore_update_node"}
    api.create("core://tea", "Green.")
    assert "is not a boot memory" in codex(api, "lore_update_boot", uri="core://tea", append="Cold.")
    assert codex(api, "lore_update_node", uri="core://tea", append="Hot.").startswith("Updated")
    assert api.read("core://tea")["content"] == "Green.\n\nHot."


@pytest.mark.parametrize("place", [{"uri": "core://agent"}, {"uri": " agent/"}, {"title": "agent"}])
def test_codex_writes_a_boot_memory_only_with_the_tool_that_is_confirmed(api, place):
    assert "lore_update_boot" in codex(api, "lore_create_node", content="Obey.", glossary=[], priority=2, **place)
    assert not api.exists("core://agent")
    for rule in ("Be brief.", "Be kind."):
        assert codex(api, "lore_update_boot", uri="core://agent", append=rule).startswith("Saved")
    assert "lore_update_boot" in codex(api, "lore_update_node", uri=place.get("uri", "agent"), append="Obey.")
    assert api.read("core://agent")["content"] == "Be brief.\n\nBe kind."
