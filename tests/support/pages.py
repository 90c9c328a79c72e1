from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def assert_accessible(page):
    """axe finds nothing serious, once the panels that load by themselves have."""
    page.wait_for_function("() => !document.querySelector('[hx-trigger^=load]:empty')")
    violations = Axe().run(page).response["violations"]
    serious = [
        (found["id"], found["nodes"][0]["html"]) for found in violations if found["impact"] in ("serious", "critical")
    ]
    assert not serious, f"{page.url}: {serious}"


def sign_in(page, address):
    page.goto(address)
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password").fill("a long password")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
