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


def press_twice(button):
    """Far enough apart that the browser would send both, and before any answer."""
    button.evaluate("button => { button.click(); setTimeout(() => button.click(), 20) }")


def press_offline(button):
    """The page stays, and says why."""
    page, address = button.page, button.page.url
    page.context.set_offline(True)
    button.click()
    expect(page.get_by_text("The server does not answer")).to_be_in_viewport()
    assert page.url == address
    page.context.set_offline(False)


def press_impatiently(button):
    """Offline, and then twice, which must send it once."""
    press_offline(button)
    page, posts = button.page, []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    with page.expect_navigation():
        press_twice(button)
    assert len(posts) == 1
