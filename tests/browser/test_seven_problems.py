"""Each of the problems in docs/troubleshooting.md, from its symptom to its fix."""

import time

import pytest
from playwright.sync_api import expect

from tests.support.pages import assert_accessible
from tests.support.stack import eventually

EMBEDDING_KEYS = [f"embedding.{name}" for name in ("provider", "model", "base_url", "api_key")]


@pytest.fixture
def api(stack):
    yield stack.api
    stack.api.ok("POST", "/settings/reset", {"keys": [*EMBEDDING_KEYS, "recall.safety.timeout_ms"]})
    eventually(stack.api.is_healthy)


def write(api, uri, content, **fields):
    api.create(uri, content, **fields)
    eventually(api.is_healthy)


def use(api, endpoint, **more):
    api.configure(endpoint.settings | more)
    eventually(lambda: api.is_healthy() and api.index()["model"] == endpoint.model)


def run(page, prompt):
    page.goto("/recall")
    page.get_by_label("Prompt", exact=True).fill(prompt)
    page.keyboard.press("Control+Enter")
    page.wait_for_url("**run=*")
    return page.locator("#block")


def ask_why(page, uri):
    page.get_by_label("Why not this memory?").fill(uri)
    page.get_by_role("button", name="Explain").click()
    return page.locator("#why .verdict").first


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def test_nothing_is_recalled_because_the_key_is_wrong(page, api, new_endpoint):
    endpoint = new_endpoint()
    use(api, endpoint, **{"embedding.api_key": "sk-old"})
    endpoint.fault = lambda request: (
        request.headers["authorization"] != "Bearer fresh" and (401, {"error": "key expired"})
    )
    expect(run(page, "why do volcanoes glow?")).to_contain_text("Recall is silent")
    expect(page.locator("#degraded")).to_contain_text("key expired")
    assert_accessible(page)

    page.goto("/setup")
    expect(page.get_by_label("Base URL")).to_have_value(endpoint.url)
    press(page, "Test the connection")
    expect(page.locator("#feedback-embedding")).to_contain_text("Check the API key")
    page.get_by_label("API key", exact=True).fill("fresh")
    press(page, "Test the connection")
    expect(page.locator("#feedback-embedding")).to_contain_text("64 dimensions")
    press(page, "Save")
    expect(page.locator("#degraded")).to_have_count(0)
    expect(run(page, "how do we deploy to production?")).to_contain_text("demo://pedalo/deploy")
    expect(page.get_by_text("This run could search only by keywords")).to_have_count(0)


def test_the_wrong_memory_comes_back_because_it_is_broad(page, api):
    content = "## Printer\nThe office printer jams on thick labels.\n\n## Parking\nVisitors park behind the bakery."
    write(api, "office://notes", content, disclosure="When working", glossary=["printer", "parking"], priority=0)
    prompt = "the printer jams on labels again"
    expect(run(page, prompt)).to_contain_text("| office://notes |")
    page.get_by_role("link", name="Shown").click()
    page.locator("#why").get_by_role("link", name="Split").click()
    page.locator("[name=child-0-disclosure]").fill("When the office printer jams")
    page.locator("[name=child-1-disclosure]").fill("When a visitor needs parking")
    assert_accessible(page)
    press(page, "Split")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Priority").fill("2")
    press(page, "Save")
    expect(page.locator("#history")).to_contain_text("v3")
    eventually(api.is_healthy)
    expect(run(page, prompt)).to_contain_text("| office://notes/printer |")
    expect(page.locator("#block")).not_to_contain_text("| office://notes |")


def test_a_chinese_prompt_misses_until_its_word_is_in_the_glossary(page, api):
    write(
        api,
        "office://bluewhale",
        "Orders over 20 kg leave from the Bluewhale site.",
        disclosure="When an order is heavy",
    )
    expect(run(page, "大件走鲲鹏仓")).to_contain_text("Recall is silent")
    expect(page.locator("#asks .chip", has_text="鲲鹏")).to_be_visible()
    expect(ask_why(page, "office://bluewhale")).not_to_have_text("Shown")
    for term in ("鲲鹏仓", "大件"):
        page.locator("#why").get_by_label("Glossary").fill(term)
        page.keyboard.press("Enter")
    expect(page.locator("#after .verdict")).to_have_text("Shown")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#block")).to_contain_text("office://bluewhale | 鲲鹏仓")


def test_recall_is_skipped_because_the_endpoint_is_slow(page, api, new_endpoint):
    endpoint = new_endpoint()
    use(api, endpoint, **{"recall.safety.timeout_ms": 1500})
    endpoint.fault = lambda request: time.sleep(1.7)
    assert "notice://recall/slow_embedder" in api.prompt("why do volcanoes glow?")
    page.goto("/recall/log")
    page.get_by_label("Outcome").select_option("Keywords only")
    press(page, "Filter")
    page.get_by_role("link", name="why do volcanoes glow?").click()
    expect(page.locator("#block")).to_contain_text("The embedder was too slow")
    expect(page.locator("#degraded")).to_contain_text("recall.safety.timeout_ms")
    replay = page.url

    page.goto("/settings")
    page.locator("#recall").get_by_label("Time limit").fill("3000")
    press(page.locator("#recall"), "Save")
    expect(page.locator("#feedback-recall")).to_contain_text("Saved")
    page.goto(replay)
    expect(page.locator("#then h3")).to_have_text(["Then · Silent", "Now · Silent"])
    assert_accessible(page)
    endpoint.fault = None


def test_the_agent_ignores_recall_until_it_is_told_to_open_the_lines(page, api):
    def prompt():
        return api.event("prompt.submit", "hermes", prompt="押金怎么退？")

    for _ in range(10):
        prompt()
    page.goto("/recall")
    row = page.locator("#by-runtime tr", has_text="hermes")
    expect(row).to_contain_text("Seldom opens the memories that it is shown")
    row.get_by_role("link", name="Strengthen the guidance").click()
    page.get_by_label("Prompt recall preamble").fill("Open these first.")
    expect(page.locator("#preview-prompt")).to_contain_text("Open these first.")
    press(page.locator("#lifecycle"), "Save")
    expect(page.locator("#feedback-lifecycle")).to_contain_text("Saved")

    for reply in (prompt(), prompt()):
        assert reply["host_output"]["value"]["context"].startswith("Open these first.")
        api.tool("lore_get_node", uri=reply["node_uris"][0], query_id=reply["query_id"])
    page.goto("/recall")
    expect(row).to_contain_text("17%")
    expect(row).not_to_contain_text("Seldom")


def test_a_memory_never_shows_until_it_has_the_words_that_people_type(page, api):
    write(api, "office://vpn", "Ask the network team for a new profile.")
    expect(run(page, "wireguard handshake hangs")).to_contain_text("Recall is silent")
    expect(ask_why(page, "office://vpn")).to_have_text("Below the threshold")
    press(page, "+ wireguard")
    page.locator("#why").get_by_label("Disclosure").fill("When the WireGuard handshake hangs")
    expect(page.locator("#after .verdict")).to_have_text("Shown")
    assert api.read("office://vpn")["disclosure"] is None
    assert_accessible(page)
    press(page, "Save")
    expect(page.locator("#block")).to_contain_text("office://vpn | wireguard")


def test_results_are_rebuilt_for_one_node_for_all_and_for_a_new_model(page, api, new_endpoint):
    page.goto("/memories?uri=demo://pedalo/deploy")
    press(page, "Rebuild")
    expect(page.locator("#node-index")).to_contain_text("Rebuilt")
    page.goto("/settings")
    press(page, "Rebuild Index")
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.locator("#index")).to_contain_text("Up to date")

    endpoint, section = new_endpoint(fault=lambda request: (503, b"warming up")), page.locator("#embedding")
    for goes_through in (False, True):
        section.get_by_label("Base URL").fill(endpoint.url)
        section.get_by_label("Model", exact=True).fill(endpoint.model)
        press(section, "Save")
        expect(section).to_contain_text("embeds all of your memories")
        press(section, "Change the model")
        if not goes_through:
            expect(page.locator("#index")).to_contain_text("warming up")
            assert_accessible(page)
            press(section, "Cancel")
            expect(section.get_by_label("Base URL")).to_have_value("")
            endpoint.fault = None
    expect(page.locator("#index")).to_contain_text("64 dimensions")
    expect(run(page, "how do we deploy to production?")).to_contain_text("demo://pedalo/deploy")
