from playwright.sync_api import expect

from tests.support.pages import assert_accessible, press_impatiently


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
    press_impatiently(page.get_by_role("button", name="Undo the rest"))
    expect(page.get_by_text("Memories changed: 2")).to_be_visible()
    assert api.read("undone://shop/deploy")["node_uuid"] == node_uuid

    page.locator("#left").get_by_role("link").click()
    page.locator("#history summary", has_text="v1").click()
    page.get_by_role("link", name="Restore v1").click()
    expect(page.locator("del")).to_have_text("Corrected.")
    check(page)
    press_impatiently(page.get_by_role("button", name="Restore v1"))
    expect(page.locator(".content")).to_have_text("Run make.")
    page.get_by_role("link", name="See the whole change").first.click()
    check(page)

    api.node("DELETE", "undone://shop/deploy")
    page.goto(f"/memories/{node_uuid}")
    check(page)
    page.get_by_role("link", name="Purge").click()
    check(page)
    page.get_by_label("I understand").check()
    press_impatiently(page.get_by_role("button", name="Purge for good"))
    expect(page.get_by_text("Purged undone://shop/deploy")).to_be_visible()
    assert page.goto(f"/memories/{node_uuid}").status == 404
    for uri in ("undone://shop", "undone://notes"):
        api.node("DELETE", uri)


def test_a_split_keeps_what_came_meanwhile_and_is_undone_whole(page, stack):
    api, whole = stack.api, "Kestrels nest in the tower.\n\nInvoices go out monthly."
    node_uuid = api.create("parted://notes", whole)["node_uuid"]
    page.goto(f"/memories/{node_uuid}/split?next=/upkeep/findings")
    api.update("parted://notes", append="Gates close at dusk.")
    page.get_by_role("button", name="Split").click()
    expect(page.get_by_text("since you opened it")).to_be_visible()
    press_impatiently(page.get_by_role("button", name="Split"))
    page.wait_for_url("**/upkeep/findings")
    assert api.read("parted://notes")["content"] == "Gates close at dusk."

    page.goto("/activity")
    page.get_by_role("link", name="Undo", exact=True).first.click()
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(page.get_by_text("Memories changed: 3")).to_be_visible()
    assert api.read("parted://notes")["content"] == f"{whole}\n\nGates close at dusk."
    page.get_by_role("link", name="Undo", exact=True).nth(2).click()
    expect(page.locator("#lost li")).to_have_text("Gates close at dusk.")

    page.goto("/admin/memories/node/?q=parted://notes")
    page.get_by_role("link", name="parted://notes").click()
    page.get_by_role("link", name="Delete").click()
    api.create("parted://notes/new")
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("nothing was deleted")).to_be_visible()
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("was deleted successfully")).to_be_visible()
    assert not api.exists("parted://notes")
