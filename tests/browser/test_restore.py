from playwright.sync_api import expect

from tests.support.pages import assert_accessible


def assert_fits(page):
    assert_accessible(page)
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 380


def test_a_backup_is_taken_restored_downloaded_and_uploaded(new_page, stack, tmp_path):
    page = new_page(viewport={"width": 380, "height": 800})
    stack.api.create("backups://precious", "Keep me.")
    page.goto("/settings")
    page.get_by_role("link", name="Back up or restore").click()
    page.get_by_role("button", name="Back up now").click()
    expect(page.get_by_text("Saved the backup")).to_be_visible()

    stack.api.node("DELETE", "backups://precious")
    page.locator("tr", has_text="On demand").first.get_by_role("link", name="Restore").click()
    expect(page.get_by_text("Memories in it")).to_be_visible()
    assert_fits(page)
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_text("Memories restored")).to_be_visible()
    assert_fits(page)
    assert stack.api.exists("backups://precious")

    with page.expect_download() as download:
        page.locator("tr", has_text="Before a restore").first.get_by_role("link", name="Download").click()
    whole = download.value.path().read_bytes()
    for data, outcome in ((whole[:-99], "cut short"), (whole, "Memories restored")):
        (tmp_path / "backup.json").write_bytes(data)
        page.get_by_label("Backup file").set_input_files(tmp_path / "backup.json")
        page.get_by_label("Replace all memories").check()
        page.get_by_role("button", name="Restore the file").click()
        expect(page.get_by_text(outcome)).to_be_visible()
    assert not stack.api.exists("backups://precious")
