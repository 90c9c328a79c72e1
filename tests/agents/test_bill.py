"""What an agent is sent stays small, and nothing is lost by it."""

import json
import random
import re
from uuid import UUID

import bpe_openai
import pytest

from analytics.bills import daily_bills
from tests.support.libraries import REFUNDS_PROMPT, add_refunds
from tests.support.trees import plant
from tests.support.worker import catch_up

HANDSHAKE = {"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
FILLER = "The build uses the usual flags and nothing else of note. "


def instructions(api, client_type):
    return api.rpc("initialize", HANDSHAKE, client_type=client_type).json()["result"].get("instructions")


def test_the_guidance_is_sent_in_full_once_and_names_where_standing_rules_go(api):
    guidance = api.tool("lore_guidance")
    assert "`core://agent`" in guidance
    assert instructions(api, "") == guidance
    assert len(instructions(api, "codex")) < 200
    assert "lore_guidance" in instructions(api, "claudecode")
    api.configure({"lifecycle.guidance.enabled": False})
    assert instructions(api, "codex") is None


@pytest.mark.parametrize("form", ["{subject}_{aspect}", "n_{number}", "数据库备份{number}"])
def test_a_session_start_with_a_full_map_is_at_most_2500_tokens(api, model, form):
    add_refunds(api)
    catch_up()
    chance = random.Random(16)
    subjects = ("refund", "webhook", "invoice", "migration", "k8s", "celery", "coupon", "redis", "login", "search")
    aspects = ("retries", "timeout", "rollback", "limits", "local_dev", "policy", "alerts", "signature")
    titles = [
        form.format(subject=subject, aspect=aspect, number=chance.randrange(9999))
        for subject in subjects
        for aspect in aspects
    ]
    plant(*(f"project://tidepool/{area}/{title}" for area in subjects for title in chance.sample(titles, 12)))
    plant(*(f"project://tidepool/{subject}_{title}" for subject in subjects for title in titles))
    earlier = {"project": {"dir_name": "tidepool"}, "session_id": "earlier"}
    api.event("prompt.submit", prompt=chance.randbytes(200).hex(), **earlier)  # about as many tokens as text can cost
    api.event("turn.end", answer="Done.", **earlier)
    start = api.start(str(UUID(int=chance.getrandbits(128))), dir_name="tidepool")
    assert re.search(r"project://tidepool/: .+ \+\d+ more", start)  # so the map has no room left
    assert "</recall>" in start
    assert "left-off://" in start
    tools = api.rpc("tools/list", {}).json()["result"]["tools"]
    schemas = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in tools]
    texts = [start, instructions(api, "claudecode"), json.dumps(schemas, separators=(",", ":"))]
    tokens = [len(bpe_openai.get_encoding("o200k_base").encode(text)) for text in texts]
    assert sum(tokens) <= 2500, tokens


def test_a_search_gives_the_matching_passages_in_6000_characters(api):
    for n in range(12):
        api.create(f"p://{'long_' * 30}{n}", f"{FILLER * 200}Kestrels nest on tower {n}. {FILLER * 200}")
    text = api.tool("lore_search", query="kestrel nesting")
    assert len(text) <= 6000
    assert text.count("Kestrels nest on tower") == 10


def test_the_passage_may_match_by_meaning_alone(api, model):
    api.create("p://a", f"{FILLER * 30}\nCustomers get their money back within five days of asking.\n{FILLER * 30}")
    catch_up()
    assert "money back" in api.tool("lore_search", query="退款")


@pytest.mark.parametrize("content", ["字" * 25_000, "".join(f"line {n}\n" for n in range(3000))], ids=["run", "lines"])
def test_pages_hold_all_of_a_long_memory_and_its_children(api, content):
    api.create("p://a", content)
    for n in range(70):
        api.create(f"p://a/child_{n}", f"{n} {FILLER * 2}")
    count = int(re.search(r"Page 1 of (\d+)\. .+ never with content", api.tool("lore_get_node", uri="p://a"))[1])
    pages = [api.tool("lore_get_node", uri="p://a", page=page) for page in range(1, count + 1)]
    assert max(map(len, pages)) <= 10_000
    assert [f"with page {n}." in page for n, page in enumerate(pages, 2)] == [True] * (count - 1) + [False]
    assert re.findall(r"字|line \d+\n", "".join(pages)) == re.findall(r"字|line \d+\n", content)
    assert len(set(re.findall(r"child_\d+", "".join(pages)))) == 70
    assert f"last is page {count}" in api.tool("lore_get_node", uri="p://a", page=count + 1, fails=True)


def test_an_open_names_who_wrote_it_and_who_changed_it(api):
    api.create("p://a")
    api.tool("lore_update_node", uri="p://a", append="More.")
    assert "\nAuthor: test; last changed by test (mcp)\n" in api.tool("lore_get_node", uri="p://a")


def test_the_agents_page_shows_what_each_client_is_sent(api, model, owner):
    add_refunds(api)
    catch_up()
    sent = [api.start(), api.prompt(REFUNDS_PROMPT), "", ""]
    api.tool("lore_guidance")
    bills = {bill.client_type: bill.by_occasion for bill in daily_bills()}
    assert bills["claudecode"] == [round(len(text.encode()) / 4) for text in sent]
    assert bills["mcp"][2] > 100
    assert f">{bills['mcp'][2]}<" in owner.get("/agents").text
