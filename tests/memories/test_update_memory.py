from uuid import uuid4

import pytest

from memories.models import Revision
from tests.support.api import at_once, refused


def test_absent_and_null_fields_stay_as_they_are(api):
    api.create("notes://a", "kept", disclosure="When kept", glossary=["kept"], priority=4)
    api.update("notes://a", content=None, disclosure=None, glossary=None, priority=5)
    node = api.read("notes://a")
    assert (node["content"], node["disclosure"], node["glossary_keywords"]) == ("kept", "When kept", ["kept"])
    assert node["priority"] == 5


def test_an_empty_disclosure_clears_it(api):
    api.create("notes://a", disclosure="When kept")
    api.update("notes://a", disclosure="")
    assert api.read("notes://a")["disclosure"] is None


def test_terms_are_added_then_removed_and_a_whole_list_wins(api):
    api.create("notes://a", glossary=["old"])
    api.update("notes://a", glossary_add=["new", "brief"], glossary_remove=["brief", "absent"])
    assert api.read("notes://a")["glossary_keywords"] == ["new", "old"]
    api.update("notes://a", glossary=["only"], glossary_add=["new"])
    assert api.read("notes://a")["glossary_keywords"] == ["only"]


def test_an_update_that_changes_nothing_leaves_no_history(api):
    api.create("notes://a", "same")
    assert api.node("PUT", "notes://a").status_code == 200
    api.update("notes://a", content="same")
    assert Revision.objects.count() == 1


def test_a_missing_memory_is_not_found_and_no_similar_one_is_touched(api):
    api.create("notes://deploy_a", "kept")
    refused(api.node("PUT", "notes://deploy_c", {"content": "x"}), 404)
    assert "root" in refused(api.node("PUT", "notes://", {"content": "x"}), 404)
    assert api.read("notes://deploy_a")["content"] == "kept"


def test_concurrent_edits_are_all_applied_and_all_kept(api):
    api.create("notes://a")
    at_once(lambda n: api.update("notes://a", content=f"edit {n}", glossary_add=[f"term{n}"]), range(10))
    assert len(api.read("notes://a")["glossary_keywords"]) == 10
    revisions = Revision.objects.order_by("version")
    assert [revision.version for revision in revisions] == list(range(1, 12))
    assert {revision.content for revision in revisions[1:]} == {f"edit {n}" for n in range(10)}


def test_the_glossary_route_is_idempotent_and_reports_an_absent_term(api):
    entry = {"keyword": "gamma", "node_uuid": api.create("notes://a")["node_uuid"]}
    assert [api.ok("POST", "/browse/glossary", entry)["success"] for _ in range(2)] == [True, True]
    assert api.ok("GET", "/browse/glossary") == {"glossary": [entry]}
    assert [api.ok("DELETE", "/browse/glossary", entry)["success"] for _ in range(2)] == [True, False]


def test_a_term_cannot_be_added_to_an_unknown_node(api):
    for node_uuid in (str(uuid4()), "not-a-uuid"):
        refused(api.send("POST", "/browse/glossary", {"keyword": "x", "node_uuid": node_uuid}), 404)


def test_a_part_of_the_content_is_appended_or_replaced(api):
    api.create("notes://a", "Port 8080.\n")
    api.update("notes://a", append="Host a.")
    api.tool("lore_update_node", uri="notes://a", old_text="8080", new_text="9090")
    api.update("notes://a", old_text=" a", new_text="")
    assert api.read("notes://a")["content"] == "Port 9090.\n\nHost."


@pytest.mark.parametrize(
    ("edit", "status", "cause"),
    [
        ({"old_text": "o", "new_text": "x"}, 422, "occurs 2 times"),
        ({"old_text": "absent", "new_text": "x"}, 422, "occurs 0 times"),
        ({"old_text": "one"}, 422, "together"),
        ({"new_text": "x"}, 422, "together"),
        ({"content": "x", "append": "y"}, 422, "either"),
        ({"content": "x", "version": 1}, 409, "since you opened it"),
    ],
)
def test_an_unclear_or_stale_edit_changes_nothing(api, edit, status, cause):
    api.create("notes://a")
    assert api.update("notes://a", content="one two", version=1)["version"] == 2
    assert cause in refused(api.node("PUT", "notes://a", edit), status)
    assert api.read("notes://a")["content"] == "one two"


def test_a_missing_uri_gets_close_matches(api):
    for uri in ("p://shop", "p://shop/deploy_a", "p://shop/refunds", "q://deploy_c"):
        api.create(uri)
    for reply in (api.node("DELETE", "p://shop/deploy_c"), api.move("p://shop/deploy_c", "p://x")):
        assert "Close to it: `q://deploy_c`, `p://shop/deploy_a`." in reply.json()["detail"]
