"""Typed text survives whatever takes its page away, and never overwrites an edit that its writer has not seen."""

import re
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from tests.support.pages import press_offline, sign_in
from tests.support.stack import eventually

RESET = ["recall.display.max_display_items", "recall.safety.timeout_ms"]


@pytest.fixture
def uri(stack):
    uri = f"typed://n{uuid4().hex[:8]}"
    stack.api.create(uri, "The first text.", disclosure="When testing drafts", glossary=["first"])
    yield uri
    stack.api.node("DELETE", uri)
    stack.api.ok("POST", "/settings/reset", {"keys": RESET})


def edit_page(stack, uri):
    return f"/memories/{stack.api.read(uri)['node_uuid']}/edit"


def open_editor(page, stack, uri, where):
    if where == "admin":
        page.goto(f"/admin/memories/node/?q={uri.partition('://')[2]}")
        page.get_by_role("link", name=uri).click()
    else:
        page.goto(edit_page(stack, uri))
    page.wait_for_load_state()


def save(page):
    page.get_by_role("button", name="Save", exact=True).click()


def stored(page):
    return page.evaluate("() => JSON.stringify([{...sessionStorage}, {...localStorage}])")


@pytest.mark.parametrize("where", ["console", "admin"])
def test_after_back_the_text_is_there_and_another_edit_is_shown_before_it_is_replaced(page, stack, uri, where):
    open_editor(page, stack, uri, where)
    page.get_by_label("Content").fill("My text.")
    page.goto("/memories")
    stack.api.update(uri, content="Their text.", priority=3)
    page.go_back()
    expect(page.get_by_label("Content")).to_have_value("My text.")
    save(page)
    expect(page.locator(".diff")).to_contain_text("Their text.")
    assert stack.api.read(uri)["content"] == "Their text."
    save(page)
    expect(page.locator(".note.good, .success")).to_be_visible()
    page.wait_for_load_state()
    assert (stack.api.read(uri)["content"], stack.api.read(uri)["priority"]) == ("My text.", 3)
    assert "My text." not in stored(page)


@pytest.mark.parametrize("where", ["console", "admin"])
def test_a_save_while_offline_stays_on_the_page_and_works_later(page, stack, uri, where):
    open_editor(page, stack, uri, where)
    page.get_by_label("Content").fill("My text.")
    press_offline(page.get_by_role("button", name="Save", exact=True))
    expect(page.get_by_label("Content")).to_have_value("My text.")
    save(page)
    expect(page.locator(".note.good, .success")).to_be_visible()
    assert stack.api.read(uri)["content"] == "My text."


def test_after_a_switch_of_language_the_chips_are_what_is_saved(page, stack, uri):
    page.goto(edit_page(stack, uri))
    page.get_by_label("Glossary").fill("second")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="中文").click()
    page.get_by_role("button", name="English").click()
    expect(page.locator(".chips .chip")).to_have_text(["first ×", "second ×"])
    save(page)
    expect(page.get_by_text(f"Saved {uri}")).to_be_visible()
    assert stack.api.read(uri)["glossary_keywords"] == ["first", "second"]


def test_a_draft_can_be_discarded_or_cancelled(page, stack, uri):
    page.goto(edit_page(stack, uri))
    page.get_by_label("Content").fill("My text.")
    page.reload()
    page.get_by_role("button", name="Discard it").click()
    expect(page.get_by_label("Content")).to_have_value("The first text.")
    page.wait_for_load_state()
    page.get_by_label("Content").fill("My text.")
    page.get_by_role("link", name="Cancel").click()
    assert "My text." not in stored(page)


def test_text_outlasts_another_form_on_its_page(page, stack, uri):
    page.goto("/setup")
    page.get_by_label("Persona").fill("Dry wit.")
    page.get_by_role("button", name="Remove the demo").click()
    page.get_by_role("button", name="Load the demo").click()
    expect(page.get_by_role("button", name="Remove the demo")).to_be_visible()
    expect(page.get_by_label("Persona")).to_have_value("Dry wit.")

    eventually(stack.api.is_healthy)
    page.goto(f"/recall?prompt=why+do+volcanoes+glow+at+night&memory={uri}")
    page.get_by_label("Disclosure").fill("When lava is seen")
    page.get_by_role("button", name="Teach").click()
    expect(page.locator(".brought-back")).to_be_visible()
    expect(page.get_by_label("Disclosure")).to_have_value("When lava is seen")
    save(page)
    expect(page.get_by_text(f"Saved {uri}")).to_be_visible()
    assert stack.api.read(uri)["disclosure"] == "When lava is seen"


def test_the_parts_of_a_split_are_not_put_back_among_other_parts(page, stack, uri):
    stack.api.update(uri, content="# One\n\nFirst part.\n\n# Two\n\nSecond part.")
    page.goto(edit_page(stack, uri).replace("/edit", "/split"))
    page.locator("[name=child-0-content]").fill("My part.")
    stack.api.update(uri, content="# Zero\n\nTheir part.\n\n# One\n\nFirst part.\n\n# Two\n\nSecond part.")
    page.reload()
    expect(page.locator(".apart pre")).to_have_text("My part.")
    expect(page.locator("[name=child-0-content]")).to_have_value(re.compile("Their part"))


def test_the_admin_follows_a_memory_that_was_deleted_and_brought_back(page, stack, uri):
    open_editor(page, stack, uri, "admin")
    page.get_by_label("Content").fill("My text.")
    stack.api.node("DELETE", uri)
    other = page.context.new_page()
    other.goto("/activity")
    other.get_by_role("link", name=re.compile("^Undo")).first.click()
    other.get_by_role("button", name="Undo", exact=True).click()
    eventually(lambda: stack.api.exists(uri))
    save(page)
    expect(page.get_by_text("since you opened it")).to_be_visible()
    save(page)
    expect(page.locator(".success")).to_be_visible()
    assert stack.api.read(uri)["content"] == "My text."


def test_the_admin_shows_the_text_of_a_memory_that_is_gone(page, stack, uri):
    open_editor(page, stack, uri, "admin")
    page.get_by_label("Content").fill("My text.")
    stack.api.node("DELETE", uri)
    save(page)
    expect(page.locator(".apart pre")).to_have_text("My text.")


def test_saving_one_finding_or_being_refused_keeps_the_text_of_all(page, stack, uri):
    for title, content in (("tea", "The oolong is on the second shelf."), ("keys", "Spare keys hang by the door.")):
        stack.api.create(f"{uri}/{title}", content)
    tea, keys = (page.locator(".finding", has_text=f"{uri}/{title}") for title in ("tea", "keys"))
    page.goto("/upkeep/findings?kind=disclosure")
    eventually(lambda: page.reload() and tea.count() == keys.count() == 1)
    tea.get_by_label("Disclosure").fill("When making tea")
    keys.get_by_label("Disclosure").fill("When locked out")
    save(tea)
    expect(page.get_by_text(f"Saved {uri}/tea")).to_be_visible()
    expect(keys.get_by_label("Disclosure")).to_have_value("When locked out")
    stack.api.update(f"{uri}/keys", content="Spare keys are in the drawer.")
    save(keys)
    expect(page.get_by_text("changed meanwhile")).to_be_visible()
    expect(page.locator(".apart, .brought-back")).to_be_visible()
    assert "When locked out" in stored(page)


def test_text_waits_for_a_sign_in_but_not_after_a_sign_out_in_any_tab(new_page, stack, uri):
    page = new_page(storage_state=None)
    sign_in(page, edit_page(stack, uri))
    page.get_by_label("Content").fill("My text.")
    page.context.clear_cookies(name=re.compile("lore_session"))
    save(page)
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password").fill("a long password")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Content")).to_have_value("My text.")
    assert "a long password" not in stored(page)

    other = page.context.new_page()
    other.goto("/admin/")
    other.get_by_role("button", name="Log out").click()
    eventually(lambda: "My text." not in stored(page))


def test_no_secret_is_stored(page):
    page.goto("/settings")
    page.locator("[name='embedding.api_key']").fill("sk-secret")
    page.locator("[name='embedding.base_url']").fill("http://me:sk-secret@127.0.0.1/v1")
    page.locator("[name='embedding.model']").fill("my-model")
    page.goto("/admin/settings_app/storedsetting/add/")
    page.get_by_label("Value").fill("sk-secret")
    assert ("my-model" in stored(page), "sk-secret" in stored(page)) == (True, False)


def test_a_setting_outlasts_a_reset_beside_it_and_replaces_another_edit_only_knowingly(page, stack, uri):
    items, timeout = (page.locator(f"[name='{key}']") for key in RESET)
    stack.api.configure({RESET[1]: 900})
    page.goto("/settings")
    items.fill("7")
    page.locator(f"button[value='{RESET[1]}']").click()
    expect(page.get_by_text("Reset to its default")).to_be_visible()
    expect(timeout).not_to_have_value("900")
    expect(items).to_have_value("7")

    stack.api.configure({RESET[0]: 9})
    page.locator("#save-recall").click()
    expect(page.get_by_text("It now reads: 9")).to_be_in_viewport()
    page.locator("#save-recall").click()
    page.get_by_role("button", name="Save anyway").or_(page.get_by_text("Saved. It applies")).click()
    expect(page.get_by_text("Saved. It applies")).to_be_visible()
    expect(items).to_have_value("7")
    assert RESET[0] not in stored(page)
