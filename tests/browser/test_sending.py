"""A form is sent once, and what is said about it is true and in view."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.pages import press_twice


def posts_of(page):
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    return posts


def test_create_and_delete_pressed_twice_are_done_once(page, stack):
    posts = posts_of(page)
    page.goto("/memories/new")
    page.get_by_label("URI").fill("twice://pressed")
    press_twice(page.get_by_role("button", name="Save"))
    expect(page.get_by_text("Saved twice://pressed")).to_be_visible()
    page.get_by_role("link", name="Delete").click()
    page.get_by_role("button", name="Delete").dblclick(delay=20)
    expect(page.get_by_text("Deleted twice://pressed")).to_be_visible()
    assert len(posts) == 2


def test_a_file_is_restored_once(page, stack, tmp_path):
    page.goto("/backups")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download a new backup").click()
    download.value.save_as(tmp_path / "backup.json")
    before = page.locator("tr", has_text="Before a restore").count()
    page.get_by_label("Backup file").set_input_files(tmp_path / "backup.json")
    press_twice(page.get_by_role("button", name="Restore"))
    expect(page.get_by_text("Memories restored")).to_be_visible()
    expect(page.locator("tr", has_text="Before a restore")).to_have_count(before + 1)


def test_a_panel_is_sent_once_and_revoke_names_its_token(page):
    posts, questions = posts_of(page), []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.accept()))
    page.goto("/agents")
    page.get_by_label("Name").fill("twice")
    press_twice(page.get_by_role("button", name="Make a token"))
    expect(page.locator("#secret")).to_be_visible()
    page.get_by_role("button", name="Revoke twice").click()
    expect(page.locator("#tokens")).not_to_contain_text("twice")
    assert (len(posts), "“twice”" in questions[0]) == (2, True)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda context: context.set_offline(True), "The server does not answer"),
        (lambda context: context.clear_cookies(name=re.compile("lore_session")), "You are signed out"),
        (
            lambda context: context.route("**/settings/*", lambda it: it.fulfill(status=429, body="Too busy")),
            "Too busy",
        ),
    ],
    ids=["offline", "signed out", "refused"],
)
def test_a_failed_save_is_said_in_view_and_not_under_an_old_success(page, fault, words):
    page.goto("/settings")
    page.locator("#save-backup").click()
    expect(page.get_by_text("Saved. It applies")).to_be_in_viewport()
    fault(page.context)
    page.locator("#save-backup").click()
    expect(page.get_by_text(words)).to_be_in_viewport()
    expect(page.get_by_text("Saved. It applies")).to_have_count(0)


def test_one_refused_boot_memory_saves_none_and_the_retry_saves_all(page, stack):
    page.goto("/setup")
    first, *_, last = page.locator("textarea[name*='://']").all()
    uris = [field.get_attribute("name") for field in (first, last)]
    first.fill("Be brief.")
    last.fill("x" * 270_000)
    page.get_by_role("button", name="Save boot memories").click()
    expect(page.get_by_text("were not saved either")).to_be_in_viewport()
    assert not any(map(stack.api.exists, uris))
    last.fill("Likes tea.")
    page.get_by_role("button", name="Save boot memories").click()
    expect(page.get_by_text("Saved the boot memories")).to_be_visible()
    assert [stack.api.read(uri)["content"] for uri in uris] == ["Be brief.", "Likes tea."]
