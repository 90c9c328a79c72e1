"""An action that moves text between memories is one change, and no undo drops that text."""

from datetime import timedelta

import pytest
from django.db.models import F

from access.clients import ADMIN
from memories.history import Author
from memories.models import Change, Node
from memories.services import Draft, Edit, create_memories, delete_memory, one_change, update_memory
from memories.splitting import split_memory
from memories.undo.services import preview_undo, undo
from memories.uris import Uri
from tests.backups.support import export, restore

AGENT, OWNER, DREAM = Author("agent", "mcp", "s1"), Author("owner", ADMIN), Author("owner", ADMIN, "dream-1")
A, B = Uri("p", "a"), Uri("p", "b")
PARTS = [Draft(A, "one", "One."), Draft(A, "two", "Two.")]
WHOLE = {"a": "Intro. One. Two.", "b": "Three."}


@pytest.fixture(autouse=True)
def two_memories(api):
    for path, content in WHOLE.items():
        api.create(f"p://{path}", content)


def texts():
    return dict(Node.objects.values_list("path", "content"))


def latest():
    return Change.objects.filter(pk=Change.objects.latest("pk").pk)


def split():
    split_memory(Node.objects.get(path="a").uuid, Edit("Intro."), PARTS, OWNER)


def split_in_two_changes():
    update_memory(A, Edit("Intro."), OWNER)
    create_memories(PARTS, OWNER)


def merge_in_two_changes():
    delete_memory(B, DREAM)
    update_memory(A, Edit(append="Three."), DREAM)


merge = one_change(Change.Operation.MERGE)(merge_in_two_changes)
every_way = pytest.mark.parametrize("write", [split, merge, split_in_two_changes, merge_in_two_changes])


@every_way
@pytest.mark.parametrize("which", [0, -1])
def test_it_is_undone_and_redone_whole_from_any_of_its_entries(write, which):
    count = Change.objects.count()
    write()
    made, after = list(Change.objects.order_by("pk")[count:]), texts()
    assert len(made) == 1 or "two_changes" in write.__name__
    chosen = Change.objects.filter(pk=made[which].pk)
    assert preview_undo(chosen).lost_sentences() == []
    assert (undo(chosen, OWNER).left, texts()) == ([], WHOLE)
    assert (undo(latest(), OWNER).left, texts()) == ([], after)


@every_way
@pytest.mark.parametrize("undone", [False, True])
def test_if_one_memory_cannot_go_back_none_does(write, undone):
    write()
    if undone:
        undo(latest(), OWNER)
    change = latest()
    update_memory(A, Edit(append="Later."), AGENT)
    before, plan = texts(), undo(change, OWNER)
    assert (plan.steps, texts()) == ([], before)
    assert "merged or moved together with `p://a`" in plan.left[1].reason


def test_a_parent_waits_for_a_child_that_was_edited():
    split()
    change = latest()
    update_memory(A.child("one"), Edit(append="Later."), AGENT)
    assert (len(undo(change, OWNER).left), texts()["a"], texts()["a/two"]) == (3, "Intro.", "Two.")


def test_an_edit_and_a_child_that_came_minutes_later_are_two_actions():
    update_memory(A, Edit("Intro."), OWNER)
    latest().update(created_at=F("created_at") - timedelta(minutes=2))
    create_memories(PARTS, OWNER)
    undo(latest(), OWNER)
    assert texts() == WHOLE | {"a": "Intro."}


def test_the_preview_lists_the_sentences_that_no_memory_will_hold(api, owner):
    api.create("p://c", "Three. Four.")
    assert owner.get(f"/activity/{latest().get().pk}/undo").context["lost"] == ["Four."]


def test_it_is_still_one_change_after_a_restore(api):
    split()
    backup = export(api)
    assert (backup["version"], restore(api, backup).status_code) == (3, 200)
    assert (undo(latest(), OWNER).left, texts()) == ([], WHOLE)


@pytest.mark.parametrize("last", [lambda: delete_memory(B, AGENT), lambda: update_memory(B, Edit("Again."), AGENT)])
def test_a_conversation_goes_back_as_far_as_the_owners_correction(last):
    update_memory(B, Edit("Wrong."), AGENT)
    update_memory(B, Edit("Corrected."), OWNER)
    last()
    conversation = Change.objects.filter(session_id="s1")
    assert "Their change is kept" in undo(conversation, OWNER).left[0].reason
    assert (texts()["b"], undo(conversation, OWNER).steps) == ("Corrected.", [])


def test_restoring_a_version_first_shows_every_field_that_it_resets(api, owner):
    api.update("p://b", content="Second.")
    api.update("p://b", priority=7, glossary_add=["later"])
    page = owner.get(f"/memories/{api.read('p://b')['node_uuid']}/restore/1").text
    assert all(f"<del>{text}</del>" in page for text in ("Second.", "7", "later"))
    assert texts()["b"] == "Second."
