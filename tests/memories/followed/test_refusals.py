import pytest
from django.urls import reverse

from common.errors import Refusal
from memories.history import Author
from memories.models import Change, Node
from memories.selectors import node_at
from memories.services import Draft, Edit
from memories.splitting import split_memory
from memories.undo.services import restore_version, undo
from memories.uris import Uri
from tests.memories.followed.library import FILE, ROLLBACK, ROOT, SECTION, follow
from tests.support.api import refused

OWNER = Author("owner")
REFUSAL = "change the file"


@pytest.fixture
def section(api):
    follow(api)
    return node_at(Uri.parse(SECTION))


def undo_last():
    return undo(Change.objects.filter(pk=Change.objects.latest("pk").pk), OWNER)


def sync_new_text(section):
    Node.objects.filter(pk=section.pk).update(content="Revert the commit.", version=node_at(section.uri).version + 1)


def docs():
    return list(Node.objects.order_by("path").values_list("uuid", "path", "content", "source_file", "source_line"))


def test_it_is_opened_as_a_repositorys_text_with_its_place(api, section):
    assert api.read(SECTION)["source"] == "deploy.md:3"
    assert api.read("project://shop")["source"] is None
    assert "Source: deploy.md:3. This is the repository's text" in api.tool("lore_get_node", uri=SECTION)
    assert "repository text: deploy.md:3" in api.tool("lore_search", query="roll back a release")


def test_what_a_sync_owns_is_refused_to_rest_and_mcp(api, section):
    before = docs()
    for edit in ({"content": "x"}, {"append": "x"}, {"disclosure": "x"}, {"paths": ["x"]}):
        assert f"`deploy.md:3` in its repository, so {REFUSAL}" in refused(api.node("PUT", SECTION, edit), 422)
        assert REFUSAL in api.tool("lore_update_node", uri=SECTION, fails=True, **edit)
    for uri in (SECTION, FILE):
        assert REFUSAL in refused(api.node("DELETE", uri), 422)
        assert REFUSAL in api.tool("lore_delete_node", uri=uri, recursive=True, fails=True)
    for uri in (SECTION, FILE, ROOT):
        assert REFUSAL in refused(api.move(uri, "core://moved"), 422)
    assert "2 or more" in refused(api.node("PUT", SECTION, {"priority": 1}), 422)
    with pytest.raises(Refusal, match=REFUSAL):
        split_memory(section.uuid, Edit(), [Draft(section.uri, "part", "A part.")], OWNER)
    assert docs() == before


def test_its_cues_can_be_edited_and_that_undone_after_a_sync(api, section):
    api.update(SECTION, content=ROLLBACK, glossary=["revert"], likely_prompts=["it broke"], priority=3)
    sync_new_text(section)
    assert not undo_last().left
    assert [api.read(SECTION)[name] for name in ("content", "glossary_keywords", "source")] == [
        "Revert the commit.",
        [],
        "deploy.md:3",
    ]


def test_a_version_with_older_text_is_neither_offered_nor_restored(api, owner, section):
    api.update(SECTION, glossary=["revert"])
    history = reverse("memory_history", args=[section.uuid])
    assert "Restore v1" in owner.get(history).text
    sync_new_text(section)
    assert "Restore v1" not in owner.get(history).text
    with pytest.raises(Refusal, match=REFUSAL):
        restore_version(section.uuid, 1, OWNER)


@pytest.mark.parametrize("uri", [ROOT, "project://shop"])
def test_docs_that_were_deleted_whole_come_back_followed_and_can_go_again(api, section, uri):
    api.update(SECTION, glossary=["revert"])
    sync_new_text(section)
    before = docs()
    assert api.node("DELETE", uri).status_code == 200
    assert not undo_last().left
    assert docs() == before
    assert not undo_last().left
    assert not api.exists(ROOT)


def test_a_project_moves_with_its_docs_and_back(api, section):
    before = docs()
    assert api.move("project://shop", "project://store").status_code == 200
    assert api.read(SECTION.replace("shop", "store"))["source"] == "deploy.md:3"
    assert not undo_last().left
    assert docs() == before


def test_one_section_does_not_come_back_among_the_docs_of_a_later_sync(api, section):
    api.node("DELETE", ROOT)
    follow(api, deploy={"other": "Other text."})
    with pytest.raises(Refusal, match=REFUSAL):
        restore_version(section.uuid, 2, OWNER)


def test_an_undo_leaves_a_memory_that_a_sync_has_taken_over(api, section):
    api.create(f"{FILE}/steps", "Tag it.")
    api.update(f"{FILE}/steps", content="Tag it, and push.")
    Node.objects.filter(path__endswith="/steps").update(source_file="deploy.md", source_line=9)
    assert REFUSAL in undo_last().left[0].reason


def test_the_console_and_the_admin_offer_only_what_they_take(api, owner, section):
    page = owner.get(reverse("memories"), {"uri": SECTION}).text
    assert "<code>deploy.md:3</code>" in page
    for name in ("memory_split", "memory_move", "memory_delete", "memory_purge"):
        assert (address := reverse(name, args=[section.uuid])) not in page
        assert REFUSAL in owner.post(address, {"sure": "1", "uri": "core://x"}, follow=True).text

    change = reverse("admin:memories_node_change", args=[section.pk])
    form = owner.get(change).text
    assert REFUSAL in form
    assert 'name="content"' not in form
    assert "deletelink" not in form
    assert owner.post(change, {"glossary": "revert", "priority": 2, "version": 1}).status_code == 302
    assert api.read(SECTION)["glossary_keywords"] == ["revert"]


def test_the_admin_deletes_sections_only_with_their_root(api, owner, section):
    def ask(nodes, **more):
        form = {"action": "delete_selected", "_selected_action": [node.pk for node in nodes], **more}
        return owner.post(reverse("admin:memories_node_changelist"), form)

    assert REFUSAL in ask([section]).text
    everything = list(Node.objects.all())
    ask(everything, post="yes", seal=ask(everything).context["seal"])
    assert not Node.objects.exists()


def test_the_edit_form_has_only_the_fields_that_can_be_saved(api, owner, section):
    address = reverse("memory_edit", args=[section.uuid])
    assert set(owner.get(address).context["form"].fields) == {
        "version",
        "seen",
        "glossary",
        "likely_prompts",
        "priority",
    }
    form = {"glossary": "revert", "priority": 2, "version": 1}
    refusal = owner.post(address, form | {"content": "What I typed."}).text
    assert "so change the file" in refusal
    assert "What I typed." in refusal
    assert owner.post(address, form).status_code == 302
    assert (api.read(SECTION)["content"], api.read(SECTION)["glossary_keywords"]) == (ROLLBACK, ["revert"])
