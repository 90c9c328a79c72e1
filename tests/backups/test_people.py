import pytest
from django.contrib.auth.models import User

from access.acting import FIRST_PERSON, NOBODY, acting_as
from access.models import Person
from access.roster import remove_person
from backups.services import back_up_if_due
from memories.models import Change, Node, Revision
from memories.personal import erase_personal_memories
from recall.checks.models import SavedCheck
from tests.backups.support import export, json_in, lore_file, restore
from tests.support.api import refused
from tests.support.people import add_teammate


def call_first(name):
    account = User.objects.get_or_create(username=name, is_staff=True)[0]
    Person.objects.filter(pk=FIRST_PERSON).update(name=name, account=account)


def held():
    return sorted(Node.everyones.exclude(person=None).values_list("person__name", "content"))


def start_afresh(name):
    for person in Person.objects.all():
        erase_personal_memories(person.pk)
    Person.objects.exclude(pk=FIRST_PERSON).delete()
    call_first(name)


def as_released(saved):
    """With no trace of people."""
    tables = {
        name: [{key: value for key, value in row.items() if key != "person"} for row in rows]
        for name, rows in saved["tables"].items()
        if name != "people"
    }
    return saved | {"tables": tables, "stats": {}}


@pytest.fixture
def team(api):
    call_first("first")
    second = add_teammate("second", is_owner=True)
    for name, agent in (("first", api), ("second", second.api)):
        agent.create("personal://marker", f"Of {name}.")
        node_uuid = agent.create("personal://marker/child", "Child.")["node_uuid"]
        agent.create(f"notes://{name}")
        person = Person.objects.get(name=name)
        SavedCheck.objects.create(person=person, prompt="marker", node_uuid=node_uuid, should=True)
    return second


def test_a_team_comes_back_the_same_whoever_restores_it(api, team):
    saved, before = export(api), held()
    team.api.node("DELETE", "personal://marker")
    api.update("personal://marker", content="Later.")
    assert restore(team.api, saved).status_code == 200
    assert (saved["version"], export(api)["tables"], held()) == (3, saved["tables"], before)
    assert not Node.everyones.filter(person=team.person, parent__person=FIRST_PERSON).exists()
    assert team.api.found("child") == api.found("child") == ["personal://marker/child"]


def test_the_daily_backup_holds_personal_memories(api):
    add_teammate("member").api.create("personal://a", "Otters.")
    with acting_as(NOBODY):
        (node,) = json_in(back_up_if_due().path)["tables"]["nodes"]
    assert (node["person"], node["content"]) == ("member", "Otters.")


def test_memories_follow_their_person_through_a_rename(api, team):
    saved = export(api)
    call_first("renamed")
    Person.objects.filter(pk=team.person.pk).update(name="first")
    restore(api, saved)
    assert [row for row in held() if row[1] != "Child."] == [("first", "Of second."), ("renamed", "Of first.")]


@pytest.mark.parametrize("account", ["first", "second", "stranger"])
def test_on_a_fresh_server_missing_people_become_members_without_accounts(api, team, account):
    saved, before = export(api), held()
    start_afresh(account)
    assert restore(api, saved).status_code == 200
    assert held() == before
    added = Person.objects.exclude(pk=FIRST_PERSON).values_list("name", "is_owner", "account", "shares_with_llm")
    assert set(added) == {(name, False, None, False) for name in {"first", "second"} - {account}}
    assert export(api)["tables"]["checks"] == saved["tables"]["checks"]
    assert Change.everyones.filter(person__name="second").count() == 3


def test_a_lone_persons_file_opens_in_the_release_and_under_any_name(api):
    call_first("first")
    api.create("personal://a", "Herons.")
    saved = export(api)
    start_afresh("other")
    assert (saved["version"], restore(api, saved).json()["notes"]) == (1, [])
    assert (held(), Person.objects.count()) == ([("other", "Herons.")], 1)


def test_a_removed_first_persons_memories_go_to_nobody_else(api):
    call_first("first")
    api.create("personal://a", "Herons.")
    saved, owner = export(api), add_teammate("owner", is_owner=True)
    erase_personal_memories(FIRST_PERSON)
    Person.objects.filter(pk=FIRST_PERSON).update(name="(server)", account=None)
    assert export(owner.api)["tables"]["people"] == [{"name": "owner"}]
    restore(owner.api, saved)
    assert held() == [("first", "Herons.")]


def test_a_file_without_people_is_the_first_persons_and_others_keep_theirs(api):
    api.create("notes://a", "Herons.")
    api.move("notes://a", "personal://a")
    SavedCheck.objects.create(prompt="birds", node_uuid=Node.objects.get().uuid, should=True)
    saved = as_released(export(api))
    start_afresh("first")
    owner = add_teammate("owner", is_owner=True)
    owner.api.create("personal://a", "Otters.")
    assert "`owner` is not in the backup" in restore(owner.api, saved).json()["notes"][1]
    assert held() == [("first", "Herons."), ("owner", "Otters.")]
    assert (SavedCheck.everyones.get().person_id, Revision.everyones.filter(person=None).count()) == (FIRST_PERSON, 0)
    assert owner.api.found("otters") == ["personal://a"]

    theirs = lore_file()
    theirs["tables"]["paths"][-1] |= {"domain": "preferences", "path": "user"}
    assert restore(owner.api, theirs).status_code == 200
    assert held() == [("first", "Run the tests."), ("owner", "Otters.")]


def test_a_kept_memory_and_the_files_version_of_it_both_live_on(api):
    api.create("notes://a", "Herons.")
    saved, member = export(api), add_teammate("member")
    for model in (Node, Revision):  # as if they had moved it while they were alone here
        model.everyones.update(domain="personal", person=member.person)
    assert restore(api, saved).status_code == 200
    assert member.api.read("personal://a")["node_uuid"] != member.api.read("notes://a")["node_uuid"]
    assert member.api.update("personal://a", content="Otters.")["version"] == 2


def test_a_preview_or_a_refusal_gives_counts_and_nothing_personal(api, team):
    saved = export(api)
    preview = api.ok("POST", "/backup", {"action": "restore", "data": saved, "dry_run": True})
    assert preview["notes"] == ["Personal memories for `first`: 2.", "Personal memories for `second`: 2."]
    for cause, fields in {
        "of `second`": {"path": "marker/no/parent"},
        "not among `people`": {"person": None},
        "2 times": {"person": "first"},
    }.items():
        *others, last = saved["tables"]["nodes"]
        detail = refused(restore(api, saved | {"tables": saved["tables"] | {"nodes": [*others, last | fields]}}), 400)
        assert cause in detail and "marker" not in detail


def test_the_pages_are_for_owners(api):
    member = add_teammate("member")
    for page in ("", "/panel", "/new", "/export", "/a.json/download", "/a.json/restore"):
        for send in (member.console.get, member.console.post):
            assert send(f"/backups{page}").status_code == 403


@pytest.mark.parametrize("written", [as_released, dict])
def test_the_stand_in_gets_its_own_memories_back_and_never_a_removed_persons(api, written):
    api.create("personal://a", "Herons.")
    saved, owner = written(export(api)), add_teammate("owner", is_owner=True)
    Person.objects.filter(pk=FIRST_PERSON).update(is_stand_in=True)  # as by an upgrade
    restore(owner.api, saved)
    assert held() == [("(server)", "Herons.")]

    remove_person(Person.objects.get(pk=FIRST_PERSON), keep_export=False)
    for _ in range(2):
        restore(owner.api, saved)
        assert held() == [("server-2", "Herons.")]
