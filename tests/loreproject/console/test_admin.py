import re

import pytest
from django.contrib import admin
from django.contrib.admin.models import LogEntry

from memories.models import Change, Node, Revision
from settings_app.services import current_settings

NODES, SETTINGS = "/admin/memories/node/", "/admin/settings_app/storedsetting/"
FIELDS = {"address": "p://a", "content": "Kestrels.", "glossary": "one\r\ntwo", "priority": 2}


def pk(path):
    return Node.objects.get(path=path).pk


def test_every_list_opens(api, owner):
    api.create("p://a")
    api.recall("a note")
    api.configure({"view_llm.api_key": "sk-hidden"})
    for model in admin.site._registry:
        listing = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        for page in (f"{listing}?q=a", *(f"{listing}{row.pk}/change/" for row in model.objects.all()[:1])):
            reply = owner.get(page, follow=True)
            assert (reply.status_code, "sk-hidden" in reply.text) == (200, False), page


def test_a_node_is_created_edited_and_moved_with_history_and_indexing(api, owner):
    owner.post(f"{NODES}add/", FIELDS)
    owner.post(f"{NODES}{pk('a')}/change/", FIELDS | {"address": "p://b", "content": "Otters.", "version": 1})
    owner.post(f"/admin/memories/glossary/{pk('b')}/change/", {"glossary": "three", "version": 3})
    assert (api.found("otters"), api.read("p://b")["glossary_keywords"]) == (["p://b"], ["three"])
    assert list(Change.objects.order_by("pk").values_list("operation", flat=True)) == [
        "create",
        "move",
        "update",
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"priority": 0}, "is full"), ({"address": "p://x/y"}, "does not exist"), ({"version": 7}, "since you opened")],
)
def test_a_refusal_is_a_form_error_and_nothing_is_saved(api, owner, change, cause):
    api.create("p://a", "Kept.")
    for number in range(5):
        api.create(f"p://{number}", priority=0)
    assert cause in owner.post(f"{NODES}{pk('a')}/change/", FIELDS | {"version": 1} | change).text
    assert api.read("p://a")["content"] == "Kept."


def test_a_bulk_action_holds_the_caps_and_applies_to_all_or_none(api, owner):
    for number in range(6):
        api.create(f"p://{number}")
    selected = list(Node.objects.values_list("pk", flat=True))
    refusal = owner.post(NODES, {"action": "priority_0", "_selected_action": selected}, follow=True).text
    assert ("room for 5 more, and this needs 6" in refusal, "demote" in refusal) == (True, False)
    assert not Node.objects.filter(priority=0).exists()
    owner.post(NODES, {"action": "priority_1", "_selected_action": selected})
    assert Node.objects.filter(priority=1, version=2).count() == 6
    assert Change.objects.get(operation="update").revisions.count() == 6


def test_a_bulk_delete_takes_subtrees_into_history_and_spares_boot_nodes(api, owner):
    for uri in ("p://a", "p://a/b", "p://a/b/c", "core://soul"):
        api.create(uri)
    delete = {"action": "delete_selected", "post": "yes"}
    owner.post(NODES, delete | {"_selected_action": [pk("a"), pk("soul")]})
    assert Node.objects.count() == 4
    chosen = {"action": "delete_selected", "_selected_action": [pk("a"), pk("a/b")]}
    owner.post(NODES, delete | chosen | {"seal": owner.post(NODES, chosen).context["seal"]})
    assert Change.objects.filter(operation="delete").count() == 1
    assert (Node.objects.count(), Revision.objects.filter(deleted=True).count()) == (1, 3)


@pytest.mark.parametrize("bulk", [False, True])
def test_a_delete_takes_nothing_that_its_confirmation_did_not_list(api, owner, bulk):
    def confirmation():
        page = owner.post(address, chosen) if bulk else owner.get(address)
        return page.text, dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text))

    api.create("p://a")
    address = NODES if bulk else f"{NODES}{pk('a')}/delete/"
    chosen = {"action": "delete_selected", "_selected_action": pk("a")}
    _, form = confirmation()
    api.create("p://a/new")
    assert "nothing was deleted" in owner.post(address, form, follow=True).text
    assert (Node.objects.count(), LogEntry.objects.count()) == (2, 0)
    text, form = confirmation()
    owner.post(address, form)
    assert ("<li>p://a/new</li>" in text, Node.objects.count()) == (True, 0)


@pytest.mark.parametrize("model", ["node", "glossary", "revision"])
def test_a_list_is_searched_by_uri_and_content(api, owner, model):
    api.create("p://a", "Kestrels.")
    api.create("q://a", "Otters.")
    for query, found in {"p://a": ["p://a"], "otters": ["q://a"], "r://a": []}.items():
        rows = owner.get(f"/admin/memories/{model}/", {"q": query}).context["cl"].result_list
        assert list(map(str, rows)) == found


def test_settings_are_validated_and_deleting_one_resets_it(owner):
    key = "recall.display.max_display_items"
    assert "from 1 to 20" in owner.post(f"{SETTINGS}add/", {"key": key, "text": "99"}).text
    owner.post(f"{SETTINGS}add/", {"key": key, "text": "5"})
    assert current_settings().stored == {key: 5}
    owner.post(SETTINGS, {"action": "delete_selected", "post": "yes", "_selected_action": [key]})
    assert current_settings().stored == {}


@pytest.mark.parametrize(
    "model", ["memories/change", "memories/revision", "analytics/loggedrecall", "analytics/shownline"]
)
def test_logs_and_history_are_read_only(owner, model):
    assert owner.post(f"/admin/{model}/add/").status_code == 403
    assert owner.get(f"/admin/{model}/").context["action_form"] is None
