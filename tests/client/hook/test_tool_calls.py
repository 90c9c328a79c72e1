import json
import os

import pytest

from tests.client.hook.conftest import BLOCK, reply, write
from tests.support.endpoint import HANG

WATCH = {"on": True, "globs": ["db/*.sql"], "names": [], "commands": ["git push --force"]}
ERROR = "error: the lock is held"


def watch(agent, **changes):
    agent.server.fault = lambda _: (200, reply("stdout_text", BLOCK)[1] | {"tool_watch": WATCH | changes})
    agent.start()


def passes(agent, command, output="", **fields):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": output}}
    return agent.fire("PostToolUse", **call, **fields)


def fails(agent, command, output=ERROR):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "error": f"Exit code 1\n{output}"}
    return agent.fire("PostToolUseFailure", **call)


def edits(agent, path):
    arguments = {"file_path": str(agent.folder / path), "new_string": "private"}
    return agent.fire("PostToolUse", tool_name="Edit", tool_input=arguments, tool_response={"originalFile": "private"})


def tool(agent):
    return {key: value for key, value in agent.sent["normalized"]["tool"].items() if value}


@pytest.mark.parametrize(
    ("host", "event", "name", "outcome"),
    [
        ("claude-code", "PostToolUseFailure", "Bash", {"error": f"Exit code 2\n{ERROR}"}),
        ("codex", "PostToolUse", "Bash", {"tool_response": f"{ERROR}\n"}),
        (
            "gemini",
            "AfterTool",
            "run_shell_command",
            {"tool_response": {"llmContent": f"Output: {ERROR}\nExit Code: 2\nProcess Group PGID: 7"}},
        ),
        (
            "copilot",
            "PostToolUse",
            "Bash",
            {"tool_result": {"text_result_for_llm": f"{ERROR}\n<shellId: 0 completed with exit code 2>"}},
        ),
        ("opencode", "tool.execute.after", "bash", {"tool_response": {"output": ERROR, "exitCode": 2}}),
        ("cursor", "postToolUse", "Shell", {"tool_output": json.dumps({"exitCode": 2, "stderr": ERROR})}),
    ],
)
def test_each_hosts_failure_is_sent_in_one_form(agent, host, event, name, outcome):
    command = {"command": "DB_PASSWORD=Tr0ub4dor9x make ship"}
    assert agent.fire(event, host, tool_name=name, tool_input=command, **outcome) == BLOCK
    masked = "DB_PASSWORD=[masked] make ship"
    assert tool(agent) == {"kind": "command", "command": masked, "failed": True, "lines": [ERROR]}


@pytest.mark.parametrize(("exit_code", "output"), [(3, "the lock is held"), (0, ERROR)])
def test_codexs_exit_code_is_read_from_its_transcript(agent, exit_code, output):
    items = [{"type": "CommandExecution", "id": id, "exit_code": code} for id, code in [("a", exit_code), ("b", 1)]]
    lines = (json.dumps({"payload": {"item": item}}, separators=",:") for item in items)
    write(transcript := agent.home / "rollout.jsonl", "\n".join(lines).encode())
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": output, "tool_use_id": "a"}
    agent.fire("PostToolUse", "codex", transcript_path=str(transcript), **call)
    assert agent.sent["normalized"]["tool"]["failed"] is bool(exit_code)


def test_only_what_the_server_watches_is_sent_and_once_in_a_turn(agent):
    watch(agent)
    assert passes(agent, "git push") == edits(agent, "app.py") == edits(agent, "../db/a.sql") == ""
    assert len(agent.server.requests) == 1
    assert passes(agent, "git push origin --force", "private") == BLOCK
    assert tool(agent) == {"kind": "command", "command": "git push origin --force"}
    assert [edits(agent, "db/a.sql"), edits(agent, "db/a.sql")] == [BLOCK, ""]
    assert tool(agent) == {"kind": "edit", "paths": ["db/a.sql"]}
    agent.prompt()
    assert edits(agent, "db/a.sql") == BLOCK
    watch(agent, on=False)
    assert fails(agent, "make") == ""


def test_a_pass_counts_the_failures_before_it_in_its_own_conversation(agent):
    watch(agent)
    fails(agent, "make")
    passes(agent, "make | tail -3", ERROR)
    assert passes(agent, "make", agent_id="a1") == ""
    assert [passes(agent, "make"), passes(agent, "make")] == [BLOCK, ""]
    assert tool(agent)["after_failures"] == 2


def test_no_files_content_is_sent(agent):
    write(agent.folder / "db/a.sql", b"\xef\xbb\xbfprivate error\r\n")
    fails(agent, "cd db && cat a.sql b.sql", "private\ncat: b.sql: No such file")
    assert tool(agent).keys() == {"kind", "command", "paths", "failed"} and tool(agent)["paths"] == ["db/a.sql"]
    fails(agent, "./show db/a.sql <<END\nprivate too\nEND", f"private error\nprivate too\n{ERROR}")
    assert tool(agent)["lines"] == [ERROR]
    patch = "*** Begin Patch\n*** Update File: db/a.sql\n+private\n*** End Patch"
    agent.fire("PostToolUse", "codex", tool_name="apply_patch", tool_input={"command": patch})
    assert tool(agent) == {"kind": "edit", "paths": ["db/a.sql"]}
    assert "private" not in str([request.body for request in agent.server.requests])


def test_nothing_is_sent_of_a_folder_that_has_memory_off(agent):
    write(agent.folder / "vault/.lore.json", {"mode": "off"})
    assert edits(agent, "vault/a.py") == fails(agent, "cd vault && make") == ""
    assert not agent.server.requests and not agent.trace_file.exists()


def test_the_end_of_a_turn_sends_the_branch_and_the_answer_without_code(agent):
    write(agent.folder / ".git/HEAD", b"ref: refs/heads/fix/login\n")
    agent.fire("Stop", last_assistant_message="Set password=Tr0ub4dor9x\n```\nprivate\n```\nDone." + " More." * 999)
    answer = agent.sent["normalized"]["answer"]
    assert answer.startswith("Set password=[masked]\n…\nDone.") and len(answer) == 2000
    assert (agent.sent["event"]["name"], agent.sent["project"]["branch"]) == ("turn.end", "fix/login")


def test_copilots_answer_is_read_from_its_transcript(agent):
    records = [("assistant.message", "First."), ("assistant.message", "Last."), ("tool.execution_complete", "private")]
    lines = (json.dumps({"type": kind, "data": {"content": text}}, separators=",:") for kind, text in records)
    write(transcript := agent.home / "events.jsonl", "\r\n".join(lines).encode())
    agent.fire("Stop", "copilot", transcript_path=str(transcript))
    assert agent.sent["normalized"]["answer"] == "Last."


@pytest.mark.parametrize("ending", ["time", "an answer"])
def test_after_one_timeout_tool_calls_stop_asking_for_a_while(agent, ending):
    answering, agent.server.fault = agent.server.fault, lambda _: HANG
    agent.environment["LORE_PROMPT_TIMEOUT_MS"] = "300"
    fails(agent, "make")
    del agent.environment["LORE_PROMPT_TIMEOUT_MS"]
    agent.server.fault = answering
    assert fails(agent, "make") == ""
    if ending == "time":
        os.utime(agent.home / ".lore/conversations/claude-code.paused", (0, 0))
    else:
        assert agent.prompt() == BLOCK
    assert fails(agent, "make") == BLOCK
