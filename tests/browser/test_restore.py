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
    expect(page.get_by_text("Memories in the backup")).to_be_visible()
    assert_fits(page)
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_text("Memories restored")).to_be_visible()
    assert_fits(page)
    assert stack.api.exists("backups://precious")

    with page.expect_download() as download:
        page.locator("tr", has_text="Before a restore").first.get_by_role("link", name="Download").click()
    whole = download.value.path().read_bytes()
    (tmp_path / "cut.json").write_bytes(whole[:-99])
    (tmp_path / "whole.json").write_bytes(whole)
    page.goto("/setup")
    page.get_by_role("link", name="Restore a backup").click()
    page.get_by_label("Backup file").set_input_files(tmp_path / "cut.json")
    expect(page.get_by_text("cut short")).to_be_visible()
    page.get_by_label("Backup file").set_input_files(tmp_path / "whole.json")
    expect(page.get_by_text("Memories in the backup")).to_be_visible()
    assert_fits(page)
    assert stack.api.exists("backups://precious")
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_text("Memories restored")).to_be_visible()
    assert not stack.api.exists("backups://precious")
