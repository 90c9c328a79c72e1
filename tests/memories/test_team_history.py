import pytest

from access.acting import FIRST_PERSON, acting_as
from common.errors import Conflict, NotFound
from memories.history import Author
from memories.models import Change, Node, Revision
from memories.purge import purge_memory
from memories.services import Draft, create_memories
from memories.undo.services import restore_version, undo
from memories.uris import Uri
from tests.support.people import add_teammate

AUTHOR = Author("test")


def last_change():
    return Change.everyones.latest("pk").pk


def undo_as(person_id, *change_ids):
    with acting_as(person_id):
        return undo(Change.objects.filter(pk__in=change_ids), AUTHOR)


def library():
    return sorted((str(node.uri), node.content) for node in Node.everyones.all())


def write_mixed():
    drafts = [Draft(Uri("notes", ""), "open", "Herons."), Draft(Uri("personal", ""), "marker", "Marker.")]
    return create_memories(drafts, AUTHOR)


def test_others_see_only_the_shared_part_of_the_history(api):
    owner = add_teammate("owner", is_owner=True)
    _shared, personal = write_mixed()
    mixed = last_change()
    api.update("personal://marker", content="Marker two.", session_id="marker")
    hidden, revision = last_change(), Revision.objects.filter(node_uuid=personal.uuid).first()

    for page in ("/activity", f"/activity/{mixed}", f"/activity/{mixed}/undo", "/admin/memories/revision/"):
        text = owner.console.get(page).text
        assert "notes://open" in text and "marker" not in text.lower(), page
    for page in ("/memories", f"/panels/history/{personal.uuid}", "/admin/memories/change/", "/admin/memories/node/"):
        assert "marker" not in owner.console.get(page).text.lower(), page
    for page in (
        *(f"/activity/{hidden}{end}" for end in ("", "/undo")),
        "/activity/undo?session=marker",
        *(f"/memories/{personal.uuid}{end}" for end in ("", "/purge", "/restore/1")),
    ):
        assert owner.console.get(page).status_code == 404, page
    for page in (f"change/{hidden}", f"revision/{revision.pk}", f"node/{personal.pk}", f"glossary/{personal.pk}"):
        assert owner.console.get(f"/admin/memories/{page}/change/").status_code == 302, page


def test_undo_and_purge_take_only_the_shared_part_of_anothers_change(api):
    owner = add_teammate("owner", is_owner=True)
    shared, _personal = write_mixed()
    mixed = last_change()
    undo_as(owner.person.pk, mixed)
    assert library() == [("personal://marker", "Marker.")]
    with acting_as(owner.person.pk):
        purge_memory(shared.uuid, AUTHOR)
        assert not Change.objects.exists()
    undo_as(FIRST_PERSON, mixed)
    assert library() == []


def test_a_member_purges_only_their_own(api):
    member = add_teammate("member")
    shared, own = (member.api.create(uri)["node_uuid"] for uri in ("notes://a", "personal://a"))
    assert "/purge" not in member.console.get("/memories?uri=notes://a").text
    assert member.console.post(f"/memories/{shared}/purge", {"sure": "on"}).status_code == 403
    with acting_as(member.person.pk):
        purge_memory(own, AUTHOR)
    assert library() == [("notes://a", "A note.")]


def test_shared_writes_name_their_person_and_a_conversation_is_one_persons(api):
    one, two = add_teammate("one"), add_teammate("two")
    node_uuid = one.api.create("notes://a", session_id="same")["node_uuid"]
    two.api.create("notes://b", session_id="same")
    assert "Author: one / one-laptop" in two.api.tool("lore_get_node", uri="notes://a")
    assert "one / one-laptop" in two.console.get(f"/panels/history/{node_uuid}").text
    assert "?session=same&amp;person=one" in two.console.get("/activity").text
    assert "Several people" in two.console.get("/activity/undo?session=same").text
    preview = two.console.get("/activity/undo?session=same&person=one").text
    assert "notes://a" in preview and "notes://b" not in preview


def test_a_move_within_personal_memories_is_undone(api):
    api.create("personal://a")
    api.move("personal://a", "preferences://b")
    undo_as(FIRST_PERSON, last_change())
    assert library() == [("personal://a", "A note.")]


def test_sharing_a_memory_shares_none_of_its_past(api):
    member = add_teammate("member")
    api.create("personal://a", "Marker.")
    api.create("personal://a/b")
    api.update("personal://a", content="Fit to share.")
    Node.objects.update(examples=["marker prompt"])
    before = library()
    assert "Everyone can read it" in api.move("personal://a", "notes://c").json()["warnings"][0]
    moved = last_change()
    assert member.api.children("notes://c") == ["notes://c/b"]
    text = member.console.get("/activity").text
    assert "Fit to share." in text and "marker" not in text.lower() and "personal://" not in text

    member.api.update("notes://c", content="Edited.")
    assert not undo_as(FIRST_PERSON, moved).steps  # whole or not at all
    undo_as(member.person.pk, last_change())
    undo_as(FIRST_PERSON, moved)
    assert library() == before


def test_a_shared_memory_that_someone_takes_can_be_brought_back(api):
    member = add_teammate("member")
    api.create("notes://a", "Herons.")
    assert member.api.move("notes://a", "personal://marker").status_code == 200
    assert [str(revision) for revision in Revision.objects.filter(deleted=True)] == ["notes://a"]
    undo_as(FIRST_PERSON, last_change())
    assert library() == [("notes://a", "Herons."), ("personal://marker", "Herons.")]


def test_what_a_lone_person_made_personal_is_hidden_with_its_past(api):
    node_uuid = api.create("notes://a", "Marker.")["node_uuid"]
    assert api.move("notes://a", "personal://a").json()["node_uuid"] == node_uuid
    moved, owner = last_change(), add_teammate("owner", is_owner=True)
    with acting_as(owner.person.pk):
        assert not Change.objects.exists()
        with pytest.raises(NotFound):
            restore_version(node_uuid, 1, AUTHOR)
    assert "move it yourself" in undo_as(FIRST_PERSON, moved).left[0].reason
    assert library() == [("personal://a", "Marker.")]


def test_what_a_lone_person_shared_does_not_go_back_to_its_personal_past(api):
    node_uuid = api.create("personal://a", "Marker.")["node_uuid"]
    api.update("personal://a", content="Fit to share.")
    edited = last_change()
    api.move("personal://a", "notes://a")
    moved, member = last_change(), add_teammate("member")
    for person_id, change_id in ((FIRST_PERSON, edited), (FIRST_PERSON, moved), (member.person.pk, moved)):
        plan = undo_as(person_id, change_id)
        assert (len(plan.steps), len(plan.left)) == (0, 1)
    with pytest.raises(Conflict, match="personal in that version"):
        restore_version(node_uuid, 1, AUTHOR)
    text = member.console.get(f"/panels/history/{node_uuid}").text
    assert "Fit to share." in text and "Marker" not in text and "personal://" not in text
