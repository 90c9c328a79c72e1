import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.stack import Stack

expect.set_options(timeout=30_000)
BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@pytest.fixture(scope="package")
def browser():
    if not BROWSER and not os.environ.get("CI"):
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture(scope="package")
def stack(browser):
    """Set up as a new user would: by the printed link, and then the demo button."""
    with Stack() as stack:
        page = browser.new_page()
        page.goto(re.search(r"Console: (\S+)", stack.start().output)[1])
        for label, text in (
            ("Username", "owner"),
            ("Password", "a long password"),
            ("Password confirmation", "a long password"),
        ):
            page.get_by_label(label, exact=True).fill(text)
        page.get_by_role("button", name="Create the account").click()
        expect(page.get_by_text("The local model already works")).to_be_visible()
        page.get_by_role("button", name="Load the demo").click()
        expect(page.get_by_role("button", name="Remove the demo")).to_be_visible()
        stack.signed_in = page.context.storage_state()
        yield stack


@pytest.fixture
def new_page(browser, stack):
    contexts, errors = [], []

    def new_page(**options):
        contexts.append(browser.new_context(**{"base_url": stack.url, "storage_state": stack.signed_in} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", errors.append)
        page.on("response", lambda reply: reply.status >= 500 and errors.append(reply.url))
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()
