"""With the real model."""

import pytest

from memories.demo import load_demo
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds, among_others
from tests.support.worker import catch_up

pytestmark = pytest.mark.usefixtures("model")

DEPLOY, DEPOSIT = "demo://pedalo/deploy", "demo://pedalo/deposit_refunds"
LOG = "\n".join(
    f"2031-04-02T10:{n % 60:02}:11Z DEBUG pool=main checkout conn={n * 7} wait_us={n * 13}" for n in range(90)
)
CODE = "```js\n" + "\n".join(f"function step{n}(xs) {{ return xs.map(x => x * {n}); }}" for n in range(60)) + "\n```"
ASK = "how do we deploy to production?"


def test_prompts_in_either_language_find_their_memory(api):
    among_others()
    assert [api.shown(prompt)[:1] for prompt in (ASK, "押金怎么退？", "押金怎麼退？", "怎么部署到生产环境")] == [
        [DEPLOY],
        [DEPOSIT],
        [DEPOSIT],
        [DEPLOY],
    ]


def test_chat_and_other_topics_get_silence(api):
    api.create("notes://a", "Redis缓存放在D盘。好的习惯要继续。", glossary=["ok", "continue"])
    among_others()
    prompts = [
        "ok",
        "OK!",
        "continue",
        "好的",
        "继续",
        "",
        "???",
        "Why do volcanoes glow at night?",
        "写一个快速排序",
        LOG,
        CODE,
    ]
    assert {prompt: api.shown(prompt) for prompt in prompts} == {prompt: [] for prompt in prompts}


def test_an_ask_is_found_wherever_it_stands_among_pastes(api):
    among_others()
    for pieces in ([ASK, LOG], [LOG, ASK], [CODE, ASK, LOG], [LOG, CODE, ASK]):
        for joint in ("\n", "\n\n", "\r\n"):
            assert DEPLOY in api.shown(joint.join(pieces))


def test_each_of_two_asks_is_found(api):
    among_others()
    for prompt in (f"{ASK} 另外押金怎么退？", "怎么部署到生产环境，押金怎么退", f"how is a deposit refunded and {ASK}"):
        assert {DEPLOY, DEPOSIT} <= set(api.shown(prompt))


def test_an_error_in_the_paste_finds_the_memory_about_it(api):
    api.create(
        "notes://lock_timeout",
        "LockNotAvailable on the rides table means that the nightly export holds it. Wait, and never kill the export.",
        disclosure="When a query fails with LockNotAvailable",
        glossary=["LockNotAvailable"],
    )
    among_others()
    error = 'psycopg.errors.LockNotAvailable: could not obtain lock on relation "rides"'
    assert "notes://lock_timeout" in api.shown(f"what is going on here\n\n{LOG}\n{error}\n{LOG}")


def test_a_fact_at_the_end_of_a_long_memory_is_found(api):
    filler = " ".join(
        f"In week {n} the team reviewed ticket {n * 37} and agreed on the next steps." for n in range(280)
    )
    api.create("notes://journal", f"{filler} The Marlowgate certificate is renewed every May by the security team.")
    among_others()
    assert len(filler) > 20_000
    assert api.shown("When is the Marlowgate certificate renewed?") == ["notes://journal"]


def test_content_alone_can_pass_even_in_a_library_of_one(api):
    api.create("notes://1", "The staging database is restored from a snapshot every Sunday night.")
    catch_up()
    assert api.shown("when is the staging database restored?") == ["notes://1"]
    assert api.shown("add a dark mode toggle to the navbar") == []


def test_two_relevant_memories_are_both_shown(api):
    api.create("notes://a", "Zephyrpay refunds are approved by the finance team.")
    api.create("notes://b", "Zephyrpay refunds over 500 euros are also approved by the finance director.")
    among_others()
    assert set(api.shown(REFUNDS_PROMPT)) == {"notes://a", "notes://b"}


def test_a_broad_parent_with_generic_words_does_not_win_everywhere(api):
    api.create(
        "core://work",
        "General agreements for all work.",
        disclosure="When working on any task",
        glossary=["code", "fix", "task"],
    )
    api.create("core://work/review")
    among_others()
    assert [
        api.shown(prompt) for prompt in ("fix this code", "write code to parse a csv", "next task: center the div")
    ] == [[]] * 3


def test_a_write_is_recalled_before_it_is_embedded(api):
    among_others()
    add_refunds(api)
    assert api.index()["pending"] == 2
    assert api.shown(REFUNDS_PROMPT) == [REFUNDS]


def test_openclaw_metadata_is_stripped_unless_it_is_all_there_is(api):
    metadata = 'Conversation info (untrusted metadata):\n```json\n{"id": 1}\n```\n\n'
    metadata += "SENDER (untrusted metadata):\n```\n{}\n```\n"
    assert api.recall(metadata + ASK)["query"] == ASK
    assert api.recall(metadata)["query"] == metadata.strip()


def test_past_the_limit_the_start_and_end_are_read_with_a_notice(api):
    load_demo()
    catch_up()
    reply = api.recall(f"{LOG}\n" * 200 + f"\n{ASK}")
    assert [item["uri"] for item in reply["items"]] == ["notice://recall/query_truncated", DEPLOY]
    assert len(reply["query"]) == 20_000
    assert "20000 characters" in reply["items"][0]["cues"][0]


def test_copies_do_not_silence_each_other(api):
    for number in range(6):
        api.create(f"notes://{number}", "The staging database is restored from a snapshot every Sunday night.")
    prompt = "when does staging get its snapshot of the database"
    assert len(api.shown(prompt)) == 1  # by their words, before they are embedded
    among_others()
    assert len(api.shown(prompt)) == 1


def test_an_ask_is_found_in_awkward_places(api):
    among_others()
    varied = [f"INFO handler_{chr(97 + n % 26)}{chr(97 + n // 26)} status=200 bytes={n}" for n in range(200)]
    prompts = [f"```make lint``` {ASK}", f"```\n{LOG}\n\n{ASK}", "\n".join([*varied[:100], ASK, *varied[100:]])]
    assert [DEPLOY in api.shown(prompt) for prompt in prompts] == [True] * 3
