import json

import pytest

from tests.client.hook.conftest import BLOCK, LORE, reply


@pytest.mark.parametrize("command", [None, [LORE, "hook"]])
def test_a_prompt_sends_only_its_text_session_and_project_and_prints_the_reply(agent, command):
    agent.command = command or agent.command
    assert agent.prompt("怎么部署", transcript_path="/private", user_email="a@example.com") == BLOCK
    assert agent.sent == {
        "protocol_version": "lore.lifecycle.v1",
        "runtime": {"runtime_id": "claudecode", "runtime_family": "claudecode"},
        "event": {"name": "prompt.submit", "native_name": "UserPromptSubmit"},
        "normalized": {"session_id": "s1", "prompt": "怎么部署"},
        "project": {
            "dir_name": "shop",
            "repo_name": "",
            "uri": "",
            "mode": "prefer",
            "superproject_names": [],
            "branch": "",
        },
        "wants_tool_watch": True,
        "max_bytes": 9000,
    }
    assert not agent.trace_file.exists()


@pytest.mark.parametrize(
    ("host", "native", "name", "max_bytes"),
    [
        ("codex", "SessionStart", "session.start", 9000),
        ("gemini", "BeforeAgent", "prompt.submit", None),
        ("cursor", "sessionStart", "session.start", 9000),
    ],
)
def test_each_host_has_its_own_events_and_limit(agent, host, native, name, max_bytes):
    agent.server.fault = lambda _: reply("stdout_json", {"additional_context": BLOCK})
    assert json.loads(agent.fire(native, host)) == {"additional_context": BLOCK}
    assert (agent.sent["runtime"]["runtime_family"], agent.sent["event"]["name"]) == (host, name)
    assert agent.sent.get("max_bytes") == max_bytes


def test_cursor_names_its_conversation_and_workspace_differently(agent):
    fields = {"cwd": None, "session_id": None, "conversation_id": "c1", "workspace_roots": [str(agent.folder)]}
    agent.fire("beforeSubmitPrompt", "cursor", prompt="hello", **fields)
    assert (agent.sent["normalized"]["session_id"], agent.sent["project"]["dir_name"]) == ("c1", "shop")


def test_cursor_running_the_hooks_of_claude_code_injects_nothing(agent):
    assert agent.fire("beforeSubmitPrompt", "claude-code", prompt="hello") == ""
    assert not agent.server.requests


def test_no_match_prints_nothing(agent):
    agent.server.fault = lambda _: reply("none", None)
    assert agent.start() == ""


def test_a_huge_prompt_keeps_both_ends_within_the_servers_limit(agent):
    assert agent.prompt("first \ud83d" + "\x01" * 1_000_000 + " last") == BLOCK
    prompt = agent.sent["normalized"]["prompt"]
    assert prompt.startswith("first ?") and prompt.endswith(" last")
    assert int(agent.server.requests[0].headers["content-length"]) < 2_000_000


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_a_subagent_is_named_beside_its_parents_session(agent, host):
    agent.fire("SubagentStart", host, agent_id="a1", agent_type="Explore")
    assert agent.sent["event"]["name"] == "subagent.start"
    assert agent.sent["normalized"] == {"session_id": "s1", "agent_id": "a1"}


def test_geminis_mark_changes_with_each_compression_and_with_nothing_else(agent):
    transcript = agent.home / "chat.jsonl"
    compression = json.dumps({"content": [{"text": "Got it. Thanks for the additional context!"}]}, separators=",:")

    def mark_after(line):
        with transcript.open("a") as file:
            file.write(line)
        agent.fire("BeforeAgent", "gemini", prompt="hello", transcript_path=str(transcript))
        return agent.sent["normalized"]["context_mark"]

    assert mark_after("") == ""
    first = mark_after(compression)
    assert first
    assert mark_after(json.dumps({"a tool printed": compression})) == first
    assert mark_after(compression) not in ("", first)
    agent.fire("SessionStart", "gemini", source="clear")
    assert agent.sent["normalized"]["context_mark"] == "unheard"
