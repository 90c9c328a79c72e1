from zipfile import ZipFile

from playwright.sync_api import expect

from tests.support.pages import assert_accessible


def test_a_folder_is_previewed_imported_and_downloaded(new_page, stack, tmp_path):
    vault = tmp_path / "My vault"
    (vault / ".obsidian").mkdir(parents=True)
    (vault / ".obsidian/app.json").write_text("{}")
    (vault / "部署 流程.md").write_text("先跑测试。\nexport DB_PASSWORD=not-a-real-pw-4821", encoding="utf-8")
    (vault / "<b>kiln.md").write_text("---\ntype: note\ntags: pottery\n---\nThe kiln cools overnight.")
    (vault / ".gitignore").write_text("CLAUDE.local.md")
    (vault / "CLAUDE.local.md").write_text("Private.")
    page = new_page(viewport={"width": 380, "height": 800})
    page.goto("/memories")
    page.get_by_role("link", name="Import and export").click()
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("Choose a folder or a file first.")).to_be_visible()

    page.get_by_label("A folder", exact=True).set_input_files(vault)
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("Memories to add: 3.")).to_be_visible()
    expect(page.get_by_text("部署 流程.md:2")).to_be_visible()
    expect(page.get_by_text("<b>kiln.md:2")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert_accessible(page)

    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Memories added: 3.")).to_be_visible()
    assert "/activity?session=import:" in page.get_by_role("link", name="Review or undo").get_attribute("href")

    with page.expect_download() as download:
        page.get_by_role("link", name="Download a ZIP archive").click()
    download.value.save_as(tmp_path / "export.zip")
    page.get_by_label("A Markdown file or ZIP archive").set_input_files(tmp_path / "export.zip")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("Memories to add: 0.")).to_be_visible()

    with ZipFile(tmp_path / "export.zip") as archive:
        archive.extractall(tmp_path)
    (edited,) = tmp_path.glob("memories/notes/my_vault/b_kiln.md")
    edited.write_text(edited.read_text().replace("overnight", "in two days"))
    page.get_by_label("A folder", exact=True).set_input_files(tmp_path / "memories")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("ins")).to_have_text("The kiln cools in two days.")
    assert_accessible(page)
    page.get_by_role("button", name="Apply the edits").click()
    expect(page.get_by_text("Edits applied")).to_be_visible()
    assert "two days" in stack.api.read("notes://my_vault/b_kiln")["content"]

    page.get_by_label("A Markdown file or ZIP archive").set_input_files(vault / "<b>kiln.md")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Memories added: 1.")).to_be_visible()

    for uri in ("notes://my_vault", "notes://b_kiln"):  # the other tests share this server
        stack.client().node("DELETE", uri)
