import pytest

from common.errors import BootProtected, Conflict, NotFound
from memories.history import Author
from memories.index.models import Posting, TermCount, ViewVector
from memories.models import Change, Node, Revision
from memories.purge import purge_memory
from memories.services import Draft, Edit, create_memories, delete_memory, move_memory, update_memory
from memories.undo.services import preview_undo, restore_version, undo
from memories.uris import Uri
from tests.support.worker import catch_up

AGENT, OWNER = Author("agent", "mcp", "s1"), Author("owner")
pytestmark = pytest.mark.usefixtures("api")


def at(path):
    return Uri("p", path)


def create(*paths, by=OWNER, **fields):
    drafts = [Draft(at(path).parent, at(path).title, **{"content": path} | fields) for path in paths]
    return create_memories(drafts, by)[0].uuid


def library():
    return set(Node.objects.values_list("uuid", "path", "parent__uuid", "content", "priority", "created_at__date"))


def paths():
    return sorted(Node.objects.values_list("path", flat=True))


def undo_agent():
    return {row.uri.path: row.reason for row in undo(Change.objects.filter(session_id="s1"), OWNER).left}


def undo_last():
    return undo(Change.objects.filter(pk=Change.objects.latest("pk").pk), OWNER)


def test_a_deleted_subtree_comes_back_whole_and_is_indexed(api, endpoint):
    create("a", "a/b", "a/b/c", content="kestrel")
    catch_up()
    before, vectors = library(), ViewVector.objects.count()
    delete_memory(at("a"), AGENT)
    assert (undo_agent(), library(), len(api.found("kestrel"))) == ({}, before, 3)
    catch_up()
    assert ViewVector.objects.count() == vectors
    undo_last()
    assert (paths(), ViewVector.objects.count(), Posting.objects.count()) == ([], 0, 0)


def test_a_conversation_that_swapped_and_replaced_memories_is_undone_and_redone():
    create("a", "a/x", "b", "c")
    before = library()
    for old, new in (("a", "t"), ("b", "a"), ("t", "b"), ("b/x", "a/x")):
        move_memory(at(old), at(new), AGENT)
    delete_memory(at("c"), AGENT)
    create("c", "c/d", by=AGENT)
    update_memory(at("a"), Edit(content="Edited."), AGENT)
    after = library()
    assert (undo_agent(), library()) == ({}, before)
    count = Change.objects.count()
    assert (undo_agent(), Change.objects.count()) == ({}, count)
    assert (undo_last().left, library()) == ([], after)


def test_a_later_edit_of_the_same_field_is_reported_and_of_another_is_kept(api):
    create("a", "b")
    for path in "ab":
        update_memory(at(path), Edit(content="Agent."), AGENT)
    update_memory(at("a"), Edit(content="Mine."), OWNER)
    update_memory(at("b"), Edit(priority=7), OWNER)
    assert "changed again later" in undo_agent()["a"]
    assert set(Node.objects.values_list("content", "priority")) == {("Mine.", 2), ("b", 7)}


def test_a_created_memory_stays_if_anything_of_anothers_is_under_it():
    create("a", "a/b", "a/c", by=AGENT)
    create("a/b/mine")
    assert (sorted(undo_agent()), paths()) == (["a", "a/b"], ["a", "a/b", "a/b/mine"])


def test_a_later_child_moves_back_with_its_parent():
    create("a")
    move_memory(at("a"), at("b"), AGENT)
    create("b/new")
    assert (undo_agent(), paths()) == ({}, ["a", "a/new"])


def test_a_taken_uri_holds_the_whole_subtree_back_until_it_is_free():
    create("a", "a/b")
    delete_memory(at("a"), AGENT)
    create("a")
    assert ("Another memory" in undo_agent()["a"], paths()) == (True, ["a"])
    move_memory(at("a"), at("z"), OWNER)
    assert (undo_agent(), paths()) == ({}, ["a", "a/b", "z"])


def test_a_missing_parent_is_reported():
    create("a", "a/b")
    delete_memory(at("a/b"), AGENT)
    delete_memory(at("a"), OWNER)
    assert ("`p://a` is gone" in undo_agent()["a/b"], paths()) == (True, [])


def test_a_full_cap_is_reported_unless_the_same_undo_frees_a_place():
    create(*"abcde", priority=0)
    delete_memory(at("a"), AGENT)
    deletion = Change.objects.filter(operation="delete")
    create("f", priority=0, by=AGENT)
    assert "Priority 0 is full" in preview_undo(deletion).left[0].reason
    assert (undo_agent(), paths()) == ({}, list("abcde"))


def test_a_boot_memory_is_neither_removed_nor_purged():
    (node,) = create_memories([Draft(Uri("core", ""), "soul")], AGENT)
    assert "boot node" in undo_agent()["soul"]
    with pytest.raises(BootProtected):
        purge_memory(node.uuid, OWNER)


def test_history_that_begins_with_an_edit_is_not_taken_for_a_creation():
    create("a")
    update_memory(at("a"), Edit(content="Agent."), AGENT)
    Change.objects.filter(operation="create").delete()
    assert ("no earlier version" in undo_agent()["a"], paths()) == (True, ["a"])


def test_any_version_is_restored_in_place_even_of_a_deleted_memory():
    node_uuid = create("a", glossary=["one"])
    update_memory(at("a"), Edit(content="Second.", glossary=[]), AGENT)
    move_memory(at("a"), at("b"), AGENT)
    with pytest.raises(Conflict):
        restore_version(node_uuid, 1, OWNER, seen=2)
    node = restore_version(node_uuid, 1, OWNER, seen=3).node
    assert (node.path, node.content, node.glossary, node.version) == ("b", "a", ["one"], 4)
    delete_memory(at("b"), AGENT)
    node = restore_version(node_uuid, 2, OWNER).node
    assert (node.uuid, node.path, node.content, node.version) == (node_uuid, "b", "Second.", 6)


@pytest.mark.parametrize("deleted", [False, True])
def test_a_purge_leaves_nothing_of_a_subtree_and_all_of_the_rest(deleted):
    node_uuid = create("a", "a/b", content="kestrel")
    create("other")
    if deleted:
        delete_memory(at("a"), AGENT)
    purge_memory(node_uuid, OWNER)
    assert (paths(), Revision.objects.get().path, Change.objects.count()) == (["other"], "other", 1)
    assert not TermCount.objects.filter(term="kestrel").exists()
    with pytest.raises(NotFound):
        purge_memory(node_uuid, OWNER)


@pytest.mark.parametrize(
    "mistake", [lambda: delete_memory(at("old"), AGENT), lambda: update_memory(at("old"), Edit("wrong"), AGENT)]
)
def test_a_text_that_comes_back_keeps_its_age(mistake):
    create("oldest")
    create("old")
    create("new")
    update_memory(at("old"), Edit(priority=3), OWNER)
    mistake()
    undo(Change.objects.filter(session_id=AGENT.session_id), OWNER)
    assert list(Node.objects.order_by("content_written_at").values_list("content", flat=True)) == [
        "oldest",
        "old",
        "new",
    ]
