from memories.models import Change, Revision


def test_every_change_keeps_a_whole_snapshot_with_its_author(api):
    body = {"domain": "p", "title": "a", "content": "one", "glossary": ["t"], "disclosure": "When", "session_id": "s1"}
    node_uuid = api.ok("POST", "/browse/node", body, client_type="hermes")["node_uuid"]
    api.update("p://a", content="two")
    api.move("p://a", "q://b")
    api.node("DELETE", "q://b")

    revisions = Revision.objects.filter(node_uuid=node_uuid).order_by("version")
    assert [(row.change.operation, str(row.uri), row.content, row.deleted) for row in revisions] == [
        ("create", "p://a", "one", False),
        ("update", "p://a", "two", False),
        ("move", "q://b", "two", False),
        ("delete", "q://b", "two", True),
    ]
    assert {(tuple(row.glossary), row.disclosure, row.priority) for row in revisions} == {(("t",), "When", 2)}
    first = revisions[0].change
    assert (first.actor, first.client_type, first.session_id) == ("test", "hermes", "s1")


def test_a_delete_takes_its_conversation_from_the_query_or_the_body(api):
    api.create("p://a", "one")
    api.create("p://b", "two")
    api.ok("DELETE", "/browse/node", domain="p", path="a", session_id="s1")
    api.ok("DELETE", "/browse/node", {"session_id": "s2"}, domain="p", path="b")
    assert [change.session_id for change in Change.objects.filter(operation="delete").order_by("pk")] == ["s1", "s2"]


def test_a_deleted_subtree_is_one_change_that_holds_all_of_it(api):
    api.create("p://a", "parent")
    api.create("p://a/b", "child")
    api.node("DELETE", "p://a")
    assert {row.content for row in Change.objects.get(operation="delete").revisions.all()} == {"parent", "child"}
