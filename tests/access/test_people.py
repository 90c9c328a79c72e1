import re
from datetime import timedelta
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.contrib.auth.models import Permission, User
from django.test import Client
from django.utils import timezone

from access.acting import FIRST_PERSON, NOBODY
from access.invitations import accept_invitation, invite, join, renew_invitation
from access.models import FinalExport, Invitation, Person, Token
from access.people import is_team, person_named, person_of, sole_person
from access.roster import add_person, remove_person, set_role
from access.tokens import ensure_first_token, grant_for
from common.errors import Conflict
from memories.history import Author
from memories.models import Node
from memories.services import Draft, create_memory
from memories.uris import Uri
from tests.support.api import Api, at_once, refused
from tests.support.people import add_teammate

PASSWORD = {"new_password1": "a long password", "new_password2": "a long password"}
ACTIVE = {"is_active": "on", "is_staff": "on"}


@pytest.fixture
def owner(owner):
    owner.get("/account")  # which makes the account the first person's
    return owner


@pytest.fixture
def member(owner):
    return add_teammate("member")


def link_on(page):
    return re.search(r"/join\?key=[\w-]+", page.text)[0]


def test_an_invitation_makes_a_member_once(owner):
    link = link_on(owner.post("/people", {"name": "new", "role": "member"}, follow=True))
    assert link not in owner.get("/people").text
    new = Client()
    assert "too short" in new.post(link, dict.fromkeys(PASSWORD, "short")).text
    assert new.post(link, PASSWORD)["Location"] == "/agents"
    assert [new.get(page).status_code for page in ("/agents", "/people")] == [200, 403]
    assert "has been used" in Client().post(link, dict.fromkeys(PASSWORD, "another password"), follow=True).text
    assert User.objects.get(person__name="new").check_password("a long password")


def test_a_link_expires_and_a_new_one_replaces_it(owner):
    person = add_person("new")
    expired = invite(person)
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert "The link has expired" in owner.get("/people").text
    assert join(expired, "password") is None
    replaced, key = invite(person), invite(person)
    assert join(replaced, "password") is None
    assert sum(map(bool, at_once(lambda word: join(key, word), ["one", "two", "three"]))) == 1


@pytest.mark.parametrize("name", ["OWNER", "two words", "(server)", "x" * 151, "a\0b"])
def test_a_name_must_be_free_and_fit_for_an_account(owner, name):
    assert 'role="alert"' in owner.post("/people", {"name": name, "role": "member"}).text
    assert not is_team()


def test_the_first_account_can_still_be_made_after_a_member_has_joined(api):
    key = invite(add_person("member"))
    assert not accept_invitation(key, User(username="member"))
    join(key, "password")
    with pytest.raises(Conflict, match="already named"):
        accept_invitation(renew_invitation(), User(username="Member"))
    assert accept_invitation(renew_invitation(), User(username="owner"))
    assert person_named("owner").pk == FIRST_PERSON


@pytest.mark.parametrize("by_link", [True, False])
def test_a_first_account_with_a_restored_persons_name_is_theirs_and_so_are_the_tokens(api, by_link):
    restored = Person.objects.create(name="restored")
    if by_link:
        assert accept_invitation(renew_invitation(), User(username="restored"))
    else:
        person_of(User.objects.create_superuser("restored"))
    assert api.ok("GET", "/tokens/self") == {"name": "test", "scope": "admin", "person": "restored"}
    assert Person.objects.get(account__is_superuser=True, is_owner=True) == restored
    assert (is_team(), renew_invitation()) == (False, None)


def test_a_member_manages_nothing_of_the_server(member):
    pages = ["/people", "/people/1", "/people/1/remove", "/people/exports/1", "/people/hand-over", "/people/stand-in"]
    pages += ["/settings", "/panels/settings/recall", "/panels/index", "/setup/demo", "/backups"]
    pages += ["/admin/auth/user/", "/admin/auth/user/add/", "/admin/settings_app/storedsetting/add/"]
    member.person.account.user_permissions.set(Permission.objects.all())
    User.objects.update(is_superuser=True)  # neither counts: the person does
    assert {page: member.console.post(page).status_code for page in pages} == dict.fromkeys(pages, 403)
    seen = "".join(member.console.get(page).text for page in ("/setup", "/sign-in", "/no-such-page"))
    assert [page for page in pages if f'"{page}' in seen] == []


def test_a_demotion_takes_the_admin_scope_away(owner):
    other = add_teammate("other", is_owner=True)
    other.api.configure({})
    Person.objects.filter(name="other").update(is_owner=False)
    refused(other.api.send("PUT", "/settings", {"patch": {}}), 403)
    owner.post(f"/people/{other.person.pk}", {"role": "member"})
    assert Token.objects.get(person=other.person).scope == "write"
    assert not User.objects.get(username="other").is_superuser


def test_two_people_have_tokens_of_one_name_and_a_member_meets_only_their_own(owner, member, api):
    made = [each.post("/panels/tokens", {"name": "laptop", "scope": "write"}) for each in (owner, member.console)]
    owners, members = (re.search(r"--url http://testserver --token (lore_[\w-]+)", page.text)[1] for page in made)
    assert [grant_for(secret).person for secret in (owners, members)] == [FIRST_PERSON, member.person.pk]
    assert ">test<" in made[0].text
    assert ">test<" not in made[1].text
    for name in ("laptop", "test"):
        member.console.post("/panels/tokens", {"revoke": name})
    assert [bool(grant_for(secret)) for secret in (owners, members, api.token)] == [True, False, True]
    api.ok("DELETE", "/tokens", name="member-laptop", person="member")
    assert grant_for(member.api.token) is None


def test_an_owner_gets_no_way_into_a_members_account_on_the_web(owner, member, api):
    account = f"/admin/auth/user/{member.person.account_id}"
    assert "joined already" in owner.post(f"/people/{member.person.pk}", {"invite": 1}, follow=True).text
    assert (
        owner.post(f"{account}/password/", {"password1": "known to me", "password2": "known to me"}).status_code == 403
    )
    assert "People page" in owner.post(f"{account}/delete/", {"post": "yes"}).text
    assert "No token" in owner.post("/people/hand-over", {"token": "test", "person": "member"}, follow=True).text
    assert grant_for(api.ok("POST", "/tokens", {"name": "x", "person": "member"})["token"]).person == FIRST_PERSON
    assert not Invitation.objects.exists()
    assert not User.objects.get(username="member").has_usable_password()


def test_an_account_from_the_admin_is_a_person_who_follows_it(owner):
    old_key = invite(add_person("new"))
    owner.post("/admin/auth/user/add/", {"username": "new", "password1": "a long word", "password2": "a long word"})
    page = f"/admin/auth/user/{User.objects.get(username='new').pk}/change/"
    assert "an owner, who" in owner.get(page).text
    owner.post(page, ACTIVE | {"username": "new"})
    assert (person_named("new").can_sign_in, person_named("new").is_owner, join(old_key, "x")) == (True, False, None)
    owner.post(page, ACTIVE | {"username": "renamed", "is_superuser": "on"})
    assert person_named("renamed").is_owner
    assert Person.objects.count() == 2


def test_an_account_that_is_turned_off_has_no_working_token(owner, member):
    owner.post(f"/admin/auth/user/{member.person.account_id}/change/", {"username": "member", "is_staff": "on"})
    assert grant_for(member.api.token) is None


def test_the_last_owner_stays(owner, member):
    add_person("invited", is_owner=True)
    page = f"/admin/auth/user/{person_named('owner').account_id}/change/"
    assert "no owner" in owner.post("/people/1/remove", {"name": "owner"}, follow=True).text
    assert "no owner" in owner.post(page, {"username": "owner", "is_staff": "on", "is_superuser": "on"}).text
    assert "must stay an owner" in owner.post(page, ACTIVE | {"username": "owner"}).text
    set_role(member.person, is_owner=True)
    remove_person(person_named("owner"), keep_export=False)
    with pytest.raises(Conflict, match="no owner"):
        set_role(member.person, is_owner=False)


def test_a_person_changes_their_password_and_their_consent(member):
    member.console.post("/account/llm", {"agrees": "on"})
    assert person_named("member").shares_with_llm
    member.console.post("/account/llm")
    assert not person_named("member").shares_with_llm
    forgetful = Client()
    forgetful.post(f"/join?key={invite(member.person, may_reset=True)}", PASSWORD)
    assert member.console.get("/account").status_code == 302
    forgetful.post("/account", dict.fromkeys(PASSWORD, "a longer password") | {"old_password": "a long password"})
    assert forgetful.get("/account").status_code == 200
    assert User.objects.get(username="member").check_password("a longer password")


def test_removal_ends_tokens_and_sessions_and_leaves_an_export(owner, member, api):
    member.api.create("personal://diary", "Only mine.")
    member.api.create("notes://shared")
    api.create("personal://diary", "The owner's.")
    owner.post(f"/people/{member.person.pk}/remove", {"name": "member"})
    refused(member.api.send("GET", "/browse/domains"), 401)
    assert member.console.get("/agents")["Location"].startswith("/sign-in")
    assert sorted(Node.everyones.values_list("content", flat=True)) == ["A note.", "The owner's."]
    address = f"/people/exports/{FinalExport.objects.get().pk}"
    archive = ZipFile(BytesIO(owner.get(address).content))
    (note,) = (name for name in archive.namelist() if name.endswith(".md"))
    assert b"Only mine." in archive.read(note)
    owner.post(address, {"delete": 1})
    assert not FinalExport.objects.exists()


def test_a_removed_first_person_leaves_an_empty_stand_in_and_no_token(owner, api, settings):
    other = add_teammate("other", is_owner=True)
    api.create("personal://diary")
    ensure_first_token(settings.HOME.token_file)
    first = settings.HOME.token_file.read_text().strip()
    settings.API_TOKEN = "from-env"
    assert "out of the environment" in other.console.post("/people/1/remove", {"name": "owner"}, follow=True).text
    settings.API_TOKEN = ""
    other.console.post("/people/1/remove", {"name": "owner"})
    other.console.post("/people/1/remove", {"name": "owner"})
    ensure_first_token(settings.HOME.token_file)
    assert (grant_for(first), is_team(), renew_invitation(), FinalExport.objects.count()) == (None, False, None, 1)
    assert not Api(settings.HOME.token_file.read_text().strip()).exists("personal://diary")


def test_one_person_has_no_new_link_in_the_header(owner):
    header = owner.get("/agents").text.partition("</header>")[0]
    assert ("/people" in header, "/account" in header) == (False, False)


def test_whoever_is_left_beside_an_empty_stand_in_is_alone(owner):
    left = add_teammate("left", is_owner=True)
    remove_person(person_named("owner"), keep_export=False)
    assert sole_person() == left.person.pk
    assert "If the agent runs on" not in left.console.get("/agents").text  # that line would use the stand-in's token
    create_memory(Draft(Uri.parse("personal://"), "note"), Author("test"))
    assert sole_person() == NOBODY
