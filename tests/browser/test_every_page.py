import pytest
from playwright.sync_api import expect

from tests.support.pages import assert_accessible, sign_in
from tests.support.stack import LiveApi, eventually

DEPLOY = "demo://pedalo/deploy"
RUN = "/recall?prompt=how+do+we+deploy+to+production"


@pytest.fixture(scope="module")
def addresses(stack):
    eventually(stack.api.is_healthy)
    stack.api.update(DEPLOY, glossary_add=["ship it"])
    query_id = stack.api.event("prompt.submit", "codex", prompt="how do we deploy to production?")["query_id"]
    stack.api.prompt("From now on, deploy only after lunch.", "taught")
    of_node = [
        f"/memories/{stack.api.read(DEPLOY)['node_uuid']}/{action}" for action in ("edit", "move", "split", "delete")
    ]
    memories = ["/memories", f"/memories?uri={DEPLOY}", "/memories/new", "/memories/search?q=deploy", *of_node]
    return [
        f"{RUN}&memory={DEPLOY}",
        f"/recall?query_id={query_id}",
        "/recall/log",
        "/recall/log/conversation?id=taught",
        *memories,
        "/memories/import",
        "/activity",
        "/upkeep/findings",
        "/upkeep/findings?dismissed=1",
        "/upkeep/checks",
        "/upkeep/dream",
        "/backups",
        "/settings",
        "/setup",
        "/agents",
        "/people",
        "/account",
        "/sign-in",
    ]


@pytest.mark.parametrize(("locale", "theme", "width"), [("en", "light", 1280), ("zh-CN", "dark", 380)])
def test_every_page_is_accessible_and_fits_the_window(new_page, addresses, locale, theme, width):
    page = new_page(locale=locale, color_scheme=theme, viewport={"width": width, "height": 800})
    for address in addresses:
        page.goto(address)
        assert_accessible(page)
        assert page.evaluate("() => document.documentElement.scrollWidth") <= width, address


def test_the_keys(page, addresses):
    page.goto(RUN)
    for key, row in (("j", 0), ("j", 1), ("k", 0)):
        page.keyboard.press(key)
        expect(page.locator(".candidates .uri").nth(row)).to_be_focused()
    page.keyboard.press("?")
    expect(page.locator("#keys")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    page.keyboard.type("jk deploy\n")
    expect(page.get_by_role("link", name=DEPLOY, exact=True)).to_be_visible()


def test_the_language_and_the_theme_are_remembered(page):
    page.goto("/memories")
    page.get_by_role("button", name="Theme").click()
    page.get_by_role("button", name="中文").click()
    expect(page.get_by_role("link", name="新建记忆")).to_be_visible()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_signing_in_leads_to_the_page_that_was_asked_for(new_page):
    page = new_page(storage_state=None)
    sign_in(page, "/settings")
    expect(page.get_by_label("Display threshold")).to_have_value("0.6")


def test_a_form_keeps_its_text_and_saves_after_signing_out_and_in_again(new_page, stack):
    page = new_page(storage_state=None)
    other = page.context.new_page()
    sign_in(page, "/memories/new?parent=notes://")
    page.get_by_label("URI").fill("notes://kept")
    other.goto("/recall")
    other.get_by_role("button", name="Sign out").click()
    expect(page.get_by_text("You are signed out")).to_be_visible()
    sign_in(other, "/recall")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved notes://kept")).to_be_visible()


def test_a_token_is_made_used_and_revoked(page, stack):
    page.goto("/agents")
    page.get_by_label("Name").fill("laptop")
    page.get_by_role("button", name="Make a token").click()
    agent = LiveApi(stack.url, page.locator("#secret").inner_text())
    agent.start()
    page.reload()
    expect(page.locator("#clients tr", has_text="laptop")).to_contain_text("claudecode")
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator("#tokens tr", has_text="laptop").get_by_role("button", name="Revoke").click()
    expect(page.locator("#tokens")).not_to_contain_text("laptop")
    assert agent.send("GET", "/browse/domains").status_code == 401
