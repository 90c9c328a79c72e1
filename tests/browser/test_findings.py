from playwright.sync_api import expect

from tests.support.pages import assert_accessible
from tests.upkeep.findings.support import PORT_8080, PORT_9090, note


def test_a_contradiction_and_a_missing_disclosure_are_fixed_from_their_findings(new_page, stack):
    api, page = stack.api, new_page(viewport={"width": 380, "height": 800})
    note(api, "untidy://old", PORT_8080)
    note(api, "untidy://new", PORT_9090)
    api.create("untidy://tea", "The oolong is on the second shelf.", likely_prompts=["where is the tea"])

    page.goto("/recall")
    page.get_by_role("link", name="Upkeep").click()
    pair, bare = (page.locator(".finding", has_text=uri) for uri in ("untidy://old", "untidy://tea"))
    expect(pair.locator("mark")).to_have_text(["9090", "8080"])
    assert_accessible(page)
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 380

    pair.locator(".side", has_text="Older").get_by_role("button", name="Delete this one").click()
    expect(page.get_by_text("Deleted untidy://old")).to_be_visible()
    expect(pair).to_have_count(0)
    assert (api.exists("untidy://old"), api.exists("untidy://new")) == (False, True)

    bare.get_by_role("button", name="Dismiss").click()
    expect(bare).to_have_count(0)
    page.get_by_role("link", name="Dismissed").click()
    bare.get_by_role("button", name="Reopen").click()
    page.get_by_role("link", name="Open findings").click()
    bare.get_by_label("Disclosure").fill("When making oolong tea")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved untidy://tea")).to_be_visible()
    expect(bare).to_have_count(0)
    assert api.read("untidy://tea")["disclosure"] == "When making oolong tea"
    for uri in ("untidy://new", "untidy://tea"):
        api.node("DELETE", uri)
