import pytest

from recall.pipeline.wrappers import typed_text

ASK = "Which port does the shop use?\nAnd staging?"
NOTIFICATION = "<task-notification>\n<task-id>b1</task-id>\n<summary>Deploy done</summary>\n</task-notification>"


@pytest.mark.parametrize(
    "prompt",
    [
        NOTIFICATION,
        f"{NOTIFICATION}\nRead the output file to retrieve the result: /tmp/b1.output\r\n{NOTIFICATION}\n",
        f"[SYSTEM NOTIFICATION - NOT USER INPUT]\nThis is an automated event.\n\n{NOTIFICATION}",
        'Another Claude session sent a message:\n<cross-session-message from="a">Hi</cross-session-message>\nReply.',
        "<bash-input>ls</bash-input><bash-stdout>deploy.sh</bash-stdout><bash-stderr></bash-stderr>",
        "<command-name>/new</command-name>\n  <command-message>new</command-message>\n<command-args></command-args>",
        "Stop hook feedback:\nThe tests fail.",
        "<<autonomous-loop-dynamic>>",
        '<subagent_notification>\n{"status": "done"}\n</subagent_notification>',
        "<heartbeat>\n  <automation_id>1</automation_id>\n</heartbeat>",
        "<hook_context>Rules</hook_context>\n\n",
    ],
)
def test_a_turn_that_the_host_wrote_has_no_typed_text(prompt):
    assert typed_text(prompt) == ""


@pytest.mark.parametrize(
    "frame",
    [
        "<hook_context># Rules\n&lt;recall&gt;\n&lt;/recall&gt;</hook_context>\n\n{}",
        "<ide_opened_file>The user opened a.py</ide_opened_file>\n<ide_selection>x = 1</ide_selection>\n{}",
        "{}\n\n<system-reminder>\nOne\n</system-reminder>\n<system-reminder>Two</system-reminder>\n",
        "<command-message>ask</command-message>\n<command-name>/ask</command-name>\n<command-args>{}</command-args>",
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\n{}\n",
        "{}\n--- Content from referenced files ---\nContent from @a.py:\nx = 1\n--- End of content ---",
        '<pasted_content id="0a1b">\n{}\n</pasted_content id="0a1b">',
        "<user_query>\n{}\n</user_query>",
        NOTIFICATION + "\n{}",
    ],
)
def test_what_a_host_puts_around_typed_text_is_left_out(api, frame):
    assert api.recall(frame.format(ASK))["query"] == ASK


@pytest.mark.parametrize(
    "prompt",
    [
        "Why does <task-notification> reach my hook?",
        "<task-notification> reaches my hook. Why?",
        "<system-reminder>Hi</system-reminder> is in my log. Why?",
        "Strip <hook_context>x</hook_context>",
        f"Parse this:\n{NOTIFICATION}\nwith a regex",
        f"Parse this:\n```\n{NOTIFICATION}\n```",
        "<task>\nDeploy the shop\n</task>",
        "<my-button>\nPay\n</my-button>\nis not rendered",
        "<heartbeat>30</heartbeat>\nIs that in seconds?",
    ],
)
def test_tags_that_a_person_typed_are_read(prompt):
    assert typed_text(prompt) == prompt
