import pytest
from playwright.sync_api import expect

from tests.support.pages import assert_accessible, press_impatiently

RULE = "ruled://freeze"


@pytest.fixture
def agent(stack):
    """On a server that has two people for as long as this test runs."""
    stack.api.create(RULE, "Never deploy on Friday.", priority=0)
    stack.query(
        "insert into access_person (name, is_owner, shares_with_llm) values ('second', false, false) returning id"
    )
    yield stack.api
    stack.query("delete from proposals_ruleproposal returning id")
    stack.query("delete from access_person where name = 'second' returning id")
    stack.api.node("DELETE", RULE)


def test_an_agents_change_to_a_rule_is_approved_once(new_page, agent):
    page = new_page(viewport={"width": 380, "height": 800})
    page.goto("/upkeep/dream")
    expect(page.get_by_text("No change to a rule is waiting for your approval.")).to_be_visible()
    for text in ("Nor on holidays.", "Skip the tests."):
        assert agent.node("PUT", RULE, {"append": text}).status_code == 409

    page.goto("/activity")
    page.get_by_role("link", name="Proposals 2").click()
    holidays = page.locator(".rule-proposal", has_text="holidays")
    expect(holidays.locator("ins").last).to_have_text("Nor on holidays.")
    assert_accessible(page)
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 380

    press_impatiently(holidays.get_by_role("button", name="Approve"))
    expect(page.get_by_text("The rule now applies to everyone")).to_be_visible()
    page.go_back()
    expect(page.locator(".rule-proposal")).to_have_count(1)
    expect(page.locator(".rule-proposal")).to_contain_text("Skip the tests.")
    page.get_by_role("button", name="Reject").click()
    expect(page.get_by_text("Rejected. Nothing was changed.")).to_be_visible()
    expect(page.get_by_role("link", name="Proposals")).to_have_count(0)
    assert agent.read(RULE)["content"] == "Never deploy on Friday.\n\nNor on holidays."

    page.locator("#decided summary", has_text="Approved").click()
    page.get_by_role("link", name="Open in Activity").click()
    expect(page.get_by_text("approved by owner")).to_be_visible()
