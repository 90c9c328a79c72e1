import pytest
from playwright.sync_api import expect

from tests.support.pages import assert_accessible, press_impatiently
from tests.support.stack import eventually
from tests.upkeep.dream.support import LEAVE, MERGE, saying

OLD, NEW = "dreamt://api_port", "dreamt://shop_port"
CONTENT = "The shop API listens on port 8080 behind nginx. Its health route is /healthz."


@pytest.fixture
def twins(stack, new_endpoint):
    """With a model that merges these two, and leaves whatever else the findings name."""
    api, titles = stack.api, ["api_port", "shop_port"]
    api.create(OLD, CONTENT.replace(" behind nginx", ""), disclosure=MERGE["matters_when"])
    api.create(NEW, CONTENT, disclosure=MERGE["matters_when"])
    eventually(api.is_healthy)
    answer = saying(lambda notes: MERGE if [note["title"] for note in notes] == titles else LEAVE)
    llm = new_endpoint(route="/v1/chat/completions", fault=answer)
    patch = {"view_llm.base_url": llm.url, "view_llm.model": "m", "dream.enabled": False, "dream.max_calls_per_run": 20}
    api.configure(patch | {"view_llm.max_calls_per_day": 10_000})
    yield
    api.ok("POST", "/settings/reset", {"keys": [*patch, "view_llm.max_calls_per_day"]})
    for uri in (OLD, NEW):
        api.node("DELETE", uri)


def check(page):
    assert_accessible(page)
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 380


def test_a_merge_is_reviewed_approved_and_undone(new_page, stack, twins):
    page = new_page(viewport={"width": 380, "height": 800})
    page.goto("/upkeep/dream")
    press_impatiently(page.get_by_role("button", name="Run now"))
    proposal = page.locator(".proposal")
    expect(proposal.locator("ins")).to_have_text(CONTENT)
    expect(proposal).to_contain_text(MERGE["reason"])
    expect(page.locator("#progress")).to_have_count(0)
    assert stack.api.exists(NEW)
    check(page)

    press_impatiently(proposal.get_by_role("button", name="Approve"))
    expect(page.get_by_text(f"Saved {OLD}")).to_be_visible()
    assert (stack.api.read(OLD)["content"], stack.api.exists(NEW)) == (CONTENT, False)

    page.get_by_role("link", name="Undo this run").click()
    press_impatiently(page.get_by_role("button", name="Undo", exact=True))
    expect(page.get_by_text("Memories changed: 2")).to_be_visible()
    assert ("nginx" in stack.api.read(OLD)["content"], stack.api.exists(NEW)) == (False, True)
    page.goto("/upkeep/dream")
    page.locator(".run summary", has_text="Undone").click()
    check(page)
