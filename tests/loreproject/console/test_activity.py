import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from memories.history import Author
from memories.models import Change, Node, Revision
from memories.services import Draft, create_memories
from memories.uris import Uri

IMPORT = Author("lore import", session_id="import:7")


def import_notes(count, under="p"):
    create_memories([Draft(Uri(under, ""), f"n{number}", "Imported.") for number in range(count)], IMPORT)


def confirm(owner, address):
    return owner.post(address, {"seal": owner.get(address).context["seal"]}, follow=True)


def test_changes_are_listed_with_diffs_and_filtered(api, owner):
    import_notes(1)
    api.create("q://a", "Old.")
    api.update("q://a", content="New.")
    api.move("q://a", "r://b")
    assert "<del>Old.</del><ins>New.</ins>" in owner.get("/activity").text
    for query, count in {"session=import:7": 1, "actor=test": 3, "uri=q://a": 3, "uri=p://": 1, "uri=p://n": 0}.items():
        assert len(owner.get(f"/activity?{query}").context["rows"]) == count, query


def test_a_large_change_takes_no_more_queries_or_page_than_a_small_one(owner):
    def cost():
        with CaptureQueriesContext(connection) as queries:
            text = owner.get("/activity").text
        return len(queries), text.count("<details")

    import_notes(4)
    cost()  # an account's first request also gives it its person
    small = cost()
    Change.objects.all().delete()
    import_notes(200, "q")
    assert cost() == small


def test_an_import_is_undone_and_what_was_edited_since_is_listed(api, owner):
    import_notes(3)
    api.update("p://n1", content="Mine.")
    assert "/activity/undo?session=import%3A7" in owner.get("/activity?session=import:7").text
    reply = confirm(owner, "/activity/undo?session=import:7")
    assert ("Memories changed: 2" in reply.text, "changed again later" in reply.text) == (True, True)
    assert Node.objects.get().content == "Mine."
    assert "Undone" in owner.get(f"/panels/history/{Revision.objects.latest('pk').node_uuid}").text


def test_a_stale_preview_undoes_nothing(owner):
    import_notes(1)
    seal = owner.get("/activity/undo?session=import:7").context["seal"]
    import_notes(1, "q")
    assert "since the preview" in owner.post("/activity/undo?session=import:7", {"seal": seal}).text
    assert Node.objects.count() == 2


def test_a_purge_needs_the_tick_and_the_list_that_was_shown(api, owner):
    address = f"/memories/{api.create('p://a')['node_uuid']}/purge"
    seal = owner.get(address).context["doomed"].seal
    assert "Tick the box" in owner.post(address, {"seal": seal}).text
    api.create("p://a/new")
    reply = owner.post(address, {"seal": seal, "sure": "on"})
    assert Node.objects.count() == 2
    reply = owner.post(address, {"seal": reply.context["doomed"].seal, "sure": "on"}, follow=True)
    assert (Revision.objects.count(), "Purged p://a" in reply.text) == (0, True)


def test_text_stays_text_and_only_staff_undo(api, owner):
    markup = '"><img src=x>'
    create_memories([Draft(Uri("p", ""), "a", markup)], Author(markup, markup, markup))
    change = f"/activity/{Change.objects.get().pk}"
    for address in ("/activity", change, f"{change}/undo", f"/activity/undo?session={markup}"):
        text = owner.get(address).text
        assert ("&lt;img" in text, "<img src=x" in text) == (True, False)
    assert "/sign-in" in Client().post(f"{change}/undo").url


@pytest.mark.parametrize("method", ["get", "post"])
def test_a_bad_address_says_why(owner, method):
    gone = "/memories/00000000-0000-0000-0000-000000000001"
    huge = "9" * 30
    addresses = ["/activity/undo", "/activity/undo?session=x", f"/activity/{huge}", "/activity/1/undo"]
    for address in (*addresses, gone, f"{gone}/purge", f"{gone}/restore/{huge}"):
        assert getattr(owner, method)(address, follow=True).status_code in (404, 422), address
