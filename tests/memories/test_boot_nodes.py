import pytest

from tests.support.api import refused


def save(api, nodes):
    return {row["uri"]: row["status"] for row in api.ok("PUT", "/browse/boot", {"nodes": nodes})["results"]}


def test_saving_creates_parents_first_then_updates(api):
    assert set(save(api, {"core://agent/codex": "Codex", "core://agent": "All"}).values()) == {"created"}
    assert api.read("core://agent/codex")["priority"] == 0
    assert save(api, {"core://agent/codex": "Codex", "core://agent": "Everyone"}) == {
        "core://agent": "updated",
        "core://agent/codex": "unchanged",
    }


def test_one_failure_does_not_undo_the_others(api):
    assert save(api, {"core://agent/pi": "Pi", "core://soul": "Calm"}) == {
        "core://agent/pi": "failed",
        "core://soul": "created",
    }


@pytest.mark.parametrize("nodes", [{}, {"core://other": "x"}])
def test_only_boot_uris_are_taken(api, nodes):
    assert "core://soul" in refused(api.send("PUT", "/browse/boot", {"nodes": nodes}), 422)


@pytest.mark.parametrize(
    ("client", "total", "loaded"), [(" Codex ", 4, 2), ("pi", 4, 1), ("unknown", 3, 1), ("admin", 15, 2)]
)
def test_each_client_gets_the_global_nodes_and_its_own(api, client, total, loaded):
    save(api, {"core://agent": "All", "core://agent/codex": "Codex"})
    boot = api.ok("GET", "/browse/boot", client_type=client)
    assert (boot["total"], boot["loaded"]) == (total, loaded)
    assert "- core://soul: not found" in boot["failed"]


def test_recent_memories_go_by_when_content_was_written(api):
    for number in range(6):
        api.create(f"notes://{number}")
    api.update("notes://0", content="edited")
    api.update("notes://1", priority=5)
    assert [row["uri"][-1] for row in api.ok("GET", "/browse/boot")["recent_memories"]] == list("05432")


def test_a_boot_uri_is_protected_even_while_it_does_not_exist(api):
    api.create("notes://a")
    for reply in (
        api.node("DELETE", "core://soul"),
        api.move("core://soul", "core://x"),
        api.move("notes://a", "core://soul"),
    ):
        assert (reply.status_code, reply.json()["code"]) == (409, "protected_boot_path")


def test_search_finds_a_boot_node_and_recall_never_shows_it(api):
    api.create("core://soul", "Sign every answer as Quillfeather.", glossary=["quillfeather"])
    assert api.found("quillfeather") == ["core://soul"]
    reply = api.recall("quillfeather", min_display_score=0)
    assert (reply["items"], reply["candidates"][0]["boot"], reply["suppressed"]["boot"]) == ([], True, 1)
