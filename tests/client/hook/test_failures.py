import json
import os

import pytest

from client.hook.trace import MAX_TRACE_BYTES, recent_failures, record_failure
from loreproject.cli.checkup import check_hooks
from tests.support.endpoint import DRIP, HANG


def test_with_the_server_down_a_prompt_is_silent_and_doctor_explains(agent, monkeypatch):
    agent.server.close()
    assert agent.prompt() == agent.prompt() == ""
    monkeypatch.setenv("HOME", str(agent.home))
    (finding,) = check_hooks()
    assert "claude-code: 2 failed" in finding.text and "Connection refused" in finding.text


@pytest.mark.parametrize(
    ("host", "event", "key"), [("gemini", "SessionStart", "systemMessage"), ("cursor", "sessionStart", "user_message")]
)
def test_a_failed_start_tells_the_user_in_one_line(agent, host, event, key):
    agent.config.unlink()
    notice = json.loads(agent.fire(event, host))[key]
    assert notice == f"Lore memory is off. No server is set. Run `lore connect {host}`."


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (HANG, "no answer in 300 ms"),
        (DRIP, "no answer in 300 ms"),
        ((401, {"error": "sesame"}), "refuses the token"),
        ((500, b"fix the login test"), "HTTP 500"),
        ((200, b"<html>"), "not that of a Lore server"),
        ((200, {"host_output": {"mode": "stdout_text", "value": None}}), "not that of a Lore server"),
    ],
)
def test_a_bad_answer_leaves_a_trace_without_the_prompt_or_the_token(agent, answer, reason):
    agent.server.fault = lambda _: answer
    if answer in (HANG, DRIP):
        agent.environment["LORE_PROMPT_TIMEOUT_MS"] = "300"
    assert agent.prompt() == ""
    assert reason in agent.trace
    assert "sesame" not in agent.trace and "login" not in agent.trace


def test_a_malformed_token_or_url_is_not_quoted(agent):
    agent.connect(agent.server.url, "sesame\nsesame")
    assert "The token has" in agent.start()
    agent.connect(agent.server.url.replace("//", "//me:sesame@"))
    assert "URL is not of the form" in agent.start()
    assert "sesame" not in agent.trace


def test_the_deadline_covers_input_that_never_ends(agent):
    agent.environment["LORE_PROMPT_TIMEOUT_MS"] = "100"
    reader, writer = os.pipe()
    with os.fdopen(reader) as stdin, os.fdopen(writer, "w"):
        assert agent.run(["codex"], stdin=stdin) == ""
    assert "did not finish its input" in agent.trace


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [([], b"{}"), (["vim"], b"{}"), (["codex"], b""), (["codex"], b"[\xff]"), (["codex"], b'{"hook_event_name": []}')],
)
def test_a_wrong_call_is_silent(agent, arguments, stdin):
    assert agent.run(arguments, input=stdin) == ""
    assert agent.trace and not agent.server.requests


def test_the_user_is_told_even_if_no_trace_can_be_written(agent):
    agent.server.close()
    agent.trace_file.mkdir()
    assert "memory is off" in agent.start()


def test_the_trace_keeps_only_the_latest_failures(agent, monkeypatch):
    monkeypatch.setenv("HOME", str(agent.home))
    agent.trace_file.write_text('{"at": 1, "host": "codex", "event": "", "reason": "old"}\n{"at": 2\n')
    assert not list(check_hooks())
    for number in range(1000):
        record_failure("codex", "prompt.submit", str(number))
    assert agent.trace_file.stat().st_size <= MAX_TRACE_BYTES
    assert recent_failures(60)[-1].reason == "999"
