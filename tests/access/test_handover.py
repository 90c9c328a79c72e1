import pytest

from access.acting import FIRST_PERSON
from access.models import Person, Token
from access.tokens import ensure_first_token, grant_for
from tests.support.people import add_teammate

NOTICE = "Tokens from before the upgrade"


@pytest.fixture
def upgraded(api):
    """As the upgrade leaves a server with several accounts. Returns an owner's session, and a member."""
    api.create("personal://old", "From before.")
    Person.objects.update(is_stand_in=True)
    Token.objects.update(is_unclaimed=True)
    return add_teammate("owner", is_owner=True).console, add_teammate("member")


def test_a_token_moves_when_its_person_accepts_it_and_only_once(api, upgraded):
    owner, member = upgraded
    assert [NOTICE in each.get("/agents").text for each in (owner, member.console)] == [True, False]
    member.console.post("/account/offer", {"token": "test"})
    owner.post("/people/hand-over", {"token": "test", "person": "member"})
    assert "Waiting for member" in owner.get("/people").text
    assert grant_for(api.token).person == FIRST_PERSON
    assert "handed to you" in member.console.get("/agents").text
    member.console.post("/account/offer", {"token": "test", "copy": "on"})
    assert api.ok("GET", "/tokens/self") == {"name": "test", "scope": "write", "person": "member"}
    assert member.api.read("personal://old")["content"] == "From before."
    assert "No token" in member.console.post("/account/offer", {"token": "test", "decline": 1}, follow=True).text
    assert NOTICE not in owner.get("/agents").text
    assert "No token" in owner.post("/people/hand-over", {"token": "test", "person": "owner"}, follow=True).text


def test_a_declined_token_waits_until_it_is_left_with_the_stand_in(api, upgraded):
    owner, member = upgraded
    assert "Offered" in owner.post("/people/hand-over", {"token": "test", "person": "member"}, follow=True).text
    assert "Declined" in member.console.post("/account/offer", {"token": "test", "decline": 1}, follow=True).text
    assert NOTICE in owner.get("/agents").text
    assert "Leave it with (server)" in owner.get("/people").text
    assert "stays with" in owner.post("/people/hand-over", {"token": "test", "person": "(server)"}, follow=True).text
    assert NOTICE not in owner.get("/agents").text
    assert (api.exists("personal://old"), member.api.exists("personal://old")) == (True, False)


def test_an_owner_can_visit_the_old_memories_and_prompts(api, upgraded):
    owner, _ = upgraded
    api.prompt("an old question", "s1")

    def seen():
        memory, log = (owner.get(page).text for page in ("/memories?uri=personal://old", "/recall/log"))
        return "From before." in memory, "an old question" in log

    assert seen() == (False, False)
    owner.post("/people/stand-in")
    assert seen() == (True, True)
    Person.objects.update(is_stand_in=False)
    assert seen() == (False, False)


def test_removing_the_stand_in_warns_of_its_tokens_and_names_no_account(upgraded):
    page = upgraded[0].get(f"/people/{FIRST_PERSON}/remove").text
    assert ("stop working" in page, "Their account" in page) == (True, False)


def test_a_start_does_not_take_back_the_first_token(upgraded, tmp_path):
    _, member = upgraded
    ensure_first_token(tmp_path / "token")
    Token.objects.filter(name="first-start").update(person=member.person)
    ensure_first_token(tmp_path / "token")
    grant = grant_for((tmp_path / "token").read_text().strip())
    assert (grant.person, grant.scope) == (member.person.pk, "write")
