from playwright.sync_api import expect

from tests.support.pages import assert_accessible

URI = "checked://badges"
PROMPT = "the turnstile downstairs keeps beeping at me, who can sort that out"


def test_a_check_is_saved_fails_is_taught_passes_and_guards_the_settings(page, stack):
    stack.api.create(URI, "Priya in facilities reissues access cards on Thursdays.")
    page.goto(f"/recall?memory={URI}")
    page.get_by_label("Prompt", exact=True).fill(PROMPT)
    page.get_by_role("button", name="Run").click()
    should = page.locator("#why").get_by_role("button", name="Should", exact=True)
    should.click()
    expect(should).to_have_attribute("aria-pressed", "true")
    assert_accessible(page)

    page.goto("/upkeep/checks")
    row = page.get_by_role("row").filter(has_text=URI)
    expect(row).to_contain_text("Fails")
    expect(page.locator("#progress")).to_be_empty()
    assert_accessible(page)
    row.get_by_role("button", name="Teach").click()
    expect(row).to_contain_text("Passes")
    assert stack.api.shown(PROMPT) == [URI]

    page.goto("/settings")
    page.get_by_label("Display threshold", exact=True).fill("1")
    page.locator("#save-recall").click()
    expect(page.locator("#feedback-recall")).to_contain_text("Checks that would start to fail")
    expect(page.locator("#feedback-recall")).to_contain_text(PROMPT)
    assert_accessible(page)
    page.get_by_role("button", name="Keep the current values").click()
    expect(page.get_by_label("Display threshold", exact=True)).to_have_value("0.6")

    page.goto(f"/memories?uri={URI}")
    page.locator("#examples").get_by_role("button", name="Remove").click()
    expect(page.locator("#examples")).to_have_count(0)
    page.goto("/upkeep/checks")
    expect(row).to_contain_text("Fails")  # by the worker, with no further click
    row.get_by_role("button", name="Remove").click()
    expect(row).to_have_count(0)
    stack.api.node("DELETE", URI)
