import re

import pytest
from playwright.sync_api import expect

from tests.support.pages import assert_accessible, press_impatiently
from tests.support.stack import LiveApi


@pytest.fixture
def alone_again(stack):
    """The other tests share this server, and expect one person."""
    yield
    if stack.query("select from access_person where name = 'reviewer'"):
        stack.lore("people", "remove", "reviewer", "--no-export")


def test_a_member_is_invited_connects_an_agent_and_is_removed(page, new_page, stack, alone_again):
    page.goto("/agents")
    page.get_by_role("link", name="Invite a person").click()
    page.get_by_label("Name").fill("reviewer")
    press_impatiently(page.get_by_role("button", name="Invite"))
    link = page.locator("#link").inner_text()
    assert_accessible(page)
    page.reload()
    expect(page.locator("#people tr", has_text="reviewer")).to_contain_text("Invited until")

    member = new_page(storage_state=None)
    member.goto(link)
    assert_accessible(member)
    for label in ("Password", "Password confirmation"):
        member.get_by_label(label, exact=True).fill("a long password")
    press_impatiently(member.get_by_role("button", name="Save and sign in"))
    expect(member.get_by_text("Welcome, reviewer")).to_be_visible()
    member.go_back()
    expect(member).to_have_url(re.compile("/agents$"))
    for name in ("People", "Backups", "Settings"):
        expect(member.get_by_role("navigation").get_by_role("link", name=name)).to_have_count(0)
    expect(member.locator("#tokens")).to_contain_text("Your tokens")
    expect(member.locator("#tokens")).not_to_contain_text("first-start")
    member.get_by_label("Name").fill("laptop")
    member.get_by_role("button", name="Make a token").click()
    line = re.fullmatch(r"lore connect \S+ --url (\S+) --token (\S+)", member.locator("#connect-line").inner_text())
    agent = LiveApi(*line.groups())
    agent.create("personal://diary", "Only the reviewer's.")
    for each, is_seen in ((member, True), (page, False)):
        each.goto("/memories?uri=personal://diary")
        assert ("Only the reviewer's." in each.locator("main").inner_text()) == is_seen
    member.get_by_role("link", name="reviewer", exact=True).first.click()
    member.get_by_label("may be sent to the view LLM").check()
    press_impatiently(member.get_by_role("button", name="Save", exact=True))
    expect(member.get_by_label("may be sent to the view LLM")).to_be_checked()
    assert_accessible(member)

    page.goto("/people")
    page.get_by_role("link", name="Remove reviewer").click()
    press_impatiently(page.get_by_role("button", name="Export and remove"))
    with page.expect_download() as download:
        page.get_by_role("link", name="reviewer-memories.zip").click()
    assert download.value.suggested_filename == "reviewer-memories.zip"
    page.go_back()
    expect(page.get_by_text("That person has been removed")).to_be_visible()
    assert agent.send("GET", "/browse/domains").status_code == 401
    member.reload()
    expect(member.get_by_role("heading", name="Sign in")).to_be_visible()
