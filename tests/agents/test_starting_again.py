"""The session-start text for a subagent, and after a host has dropped it."""

import re

import pytest

from access.runtimes import ESCAPES_NOTE
from analytics.conversations import context_of
from analytics.opens import report_opened
from memories.uris import Uri
from memories.visibility import Visibility
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds
from tests.support.worker import catch_up

RULE = "Sign with a heron."


@pytest.fixture
def fire(api, model):
    add_refunds(api)
    api.ok("PUT", "/browse/boot", {"nodes": {"core://agent": RULE}})
    catch_up()

    def fire(name, runtime, project=None, **normalized):
        output = api.event(name, runtime, project or {}, session_id="s1", **normalized)["host_output"]["value"]
        return output["hookSpecificOutput"]["additionalContext"] if output else ""

    return fire


def test_a_subagent_is_a_conversation_of_its_own(fire):
    fire("session.start", "codex")
    report_opened([Uri.parse(REFUNDS)], "", "s1")
    text = fire("subagent.start", "codex", agent_id="a1")
    assert RULE in text
    assert "a1@s1" in text
    block = fire("prompt.submit", "codex", agent_id="a1", prompt=REFUNDS_PROMPT)
    assert re.search(rf'session_id="a1@s1".*\n.* {REFUNDS} ', block)
    assert REFUNDS not in fire("prompt.submit", "codex", prompt=REFUNDS_PROMPT)


@pytest.mark.parametrize(
    ("parent_mode", "own_mode", "expected"),
    [
        ("prefer", "prefer", Visibility(("shop",))),
        ("only", "prefer", Visibility(("shop",), only_own=True)),
        ("only", "only", Visibility(("shop",), only_own=True)),
        ("prefer", "only", Visibility(("elsewhere",), only_own=True)),
    ],
)
def test_a_subagent_inherits_the_project_and_the_mode(fire, parent_mode, own_mode, expected):
    fire("session.start", "claudecode", {"dir_name": "shop", "mode": parent_mode})
    fire("subagent.start", "claudecode", {"dir_name": "elsewhere", "mode": own_mode}, agent_id="a1")
    assert context_of("a1@s1").visibility == expected


def test_the_first_prompt_after_a_clear_or_a_compression_brings_the_start(fire):
    assert fire("session.start", "gemini", context_mark="unheard") == ""
    for mark in ("", "120", "4500"):
        first, second = (fire("prompt.submit", "gemini", prompt=REFUNDS_PROMPT, context_mark=mark) for _ in range(2))
        assert first.index(RULE) < first.rindex(f"| {REFUNDS} |")
        assert RULE not in second


def test_a_start_that_was_heard_is_not_repeated(fire):
    assert RULE in fire("session.start", "gemini", context_mark="120")
    assert RULE not in fire("prompt.submit", "gemini", prompt=REFUNDS_PROMPT, context_mark="120")


def test_gemini_is_told_of_its_escapes_only_where_they_alter_a_text(api, fire):
    api.ok("PUT", "/browse/boot", {"nodes": {"core://agent": "Run `make 2>&1`."}})
    assert fire("session.start", "gemini").startswith(ESCAPES_NOTE)
    assert ESCAPES_NOTE not in fire("session.start", "codex")
    assert fire("prompt.submit", "gemini", prompt=REFUNDS_PROMPT).startswith("<recall ")
