from playwright.sync_api import expect

from tests.support.pages import assert_accessible


def check(page):
    assert_accessible(page)
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 380, page.url


def test_a_conversation_is_undone_a_version_restored_and_a_memory_purged(new_page, stack):
    api, page = stack.api, new_page(viewport={"width": 380, "height": 800})
    for uri in ("undone://shop", "undone://shop/deploy", "undone://notes"):
        api.create(uri, "Run make.")
    node_uuid = api.read("undone://shop/deploy")["node_uuid"]
    api.tool("lore_delete_node", uri="undone://shop", recursive=True, session_id="careless")
    api.tool("lore_update_node", uri="undone://notes", content="Wrong.", session_id="careless")
    api.update("undone://notes", content="Corrected.")

    page.goto("/activity")
    page.get_by_role("link", name="careless").first.click()
    check(page)
    page.get_by_role("link", name="Undo all of it").click()
    expect(page.locator("#left")).to_contain_text("undone://notes It was changed again later")
    check(page)
    page.get_by_role("button", name="Undo the rest").click()
    expect(page.get_by_text("Memories changed: 2")).to_be_visible()
    assert api.read("undone://shop/deploy")["node_uuid"] == node_uuid

    page.locator("#left").get_by_role("link").click()
    page.locator("#history summary", has_text="v1").click()
    page.get_by_role("link", name="Restore v1").click()
    expect(page.locator("del")).to_have_text("Corrected.")
    check(page)
    page.get_by_role("button", name="Restore v1").click()
    expect(page.locator(".content")).to_have_text("Run make.")
    page.get_by_role("link", name="See the whole change").first.click()
    check(page)

    api.node("DELETE", "undone://shop/deploy")
    page.goto(f"/memories/{node_uuid}")
    check(page)
    page.get_by_role("link", name="Purge").click()
    check(page)
    page.get_by_label("I understand").check()
    page.get_by_role("button", name="Purge for good").click()
    expect(page.get_by_text("Purged undone://shop/deploy")).to_be_visible()
    assert page.goto(f"/memories/{node_uuid}").status == 404
    for uri in ("undone://shop", "undone://notes"):
        api.node("DELETE", uri)
