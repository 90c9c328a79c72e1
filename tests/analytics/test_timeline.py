import html
import re

from analytics import timeline
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds
from tests.support.worker import catch_up

PAGE = "/recall/log/conversation"


def events(page):
    return re.findall(r'quiet">[\d :-]+</td>\s*<td class="tight">(?:<b>)?([\w ]+)', page)


def test_a_conversation_reads_in_order(api, model, owner, monkeypatch):
    add_refunds(api)
    catch_up()
    query_id = api.event("prompt.submit", session_id="s/1", prompt=REFUNDS_PROMPT)["query_id"]
    api.tool("lore_get_node", uri=REFUNDS, query_id=query_id)
    api.prompt("Never use <b> tags", "s/1")
    api.create("p://tags", session_id="s/1")
    api.prompt("Someone else's prompt", "s2")

    page = owner.get(re.search(rf"{PAGE}\?id=s%2F1", owner.get("/recall/log").text)[0]).text
    assert events(page) == ["Prompt", "Opened", "Prompt", "Hint to save", "Wrote"]
    assert all(part in page for part in (">Used<", "&lt;b&gt; tags", ">p://tags<"))

    monkeypatch.setattr(timeline, "MOMENTS_PER_PAGE", 3)
    newer = re.search(r'href="(\?[^"]*after=[^"]+)', owner.get(PAGE, {"id": "s/1"}).text)[1]
    assert events(owner.get(PAGE + html.unescape(newer)).text) == ["Hint to save", "Wrote"]


def test_an_address_that_names_no_conversation_gets_an_empty_page(api, owner):
    api.create("p://a")
    for query in ({}, {"id": "nope"}, {"id": "nope", "after": "soon"}):
        assert "The log has nothing" in owner.get(PAGE, query).text
