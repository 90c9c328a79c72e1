"""Telling what a person typed from what their host put around it, or sent in its place.

Only a known wrapper counts, and only whole, on lines of its own, at either end. A tag that someone asks about stays.
"""

import re

HOST_TAGS = (
    # Claude Code
    "task-notification|system-reminder|system-note|non-user-message|agent-message|teammate-message|cross-session-message"
    "|coordinator-task|webhook-payload|new-diagnostics|mcp-resource|ide_opened_file|ide_selection|command-name"
    "|command-message|local-command-(?:stdout|stderr|caveat)|bash-(?:input|stdout|stderr|exit-code)"
    "|(?:launch|mobile-simulator)-selected-element"
    # Codex
    "|environment_context|subagent_notification|agent_message_board_notification|turn_aborted|user_shell_command"
    "|user_action|codex_delegation|codex_internal_context|hook_prompt|heartbeat(?=>\\s*<automation_id>)"
    # Gemini CLI
    "|hook_context|session_context"
    # Cursor
    "|cursor_commands"
)
OPENING = rf"<({HOST_TAGS})(?: [^<>\n]{{0,1000}})?>"
# How a turn begins of which nothing was typed.
HOST_TURN = re.compile(
    r"(?:\[SYSTEM NOTIFICATION - NOT USER INPUT\]\n|Stop hook feedback:\n|<<autonomous-loop(?:-dynamic)?>>\s*\Z"
    r"|(?:Another Claude|A peer) session sent a message(?: while you were working)?:\n"
    r"|Activity was observed in the bound conversation(?: while you were working)?:"
    r"|This session is being continued from a previous conversation that ran out of context\."
    r"|Your response was cut off because it exceeded the output token limit\."
    r"|Continue from where you left off\. This session moved to a new runner)"
)
BEFORE = re.compile(
    rf"\s*(?:{OPENING}.*?</\1>[ \t]*(?=\n|<|\Z)"
    r"(?:\n(?:Read the output file to retrieve the result|Full transcript available at): [^\n]*)?"
    r"|# Context from my IDE setup:\n.*?\n## My request for Codex:"
    r"|The user sent a new message while you were working:\n)",
    re.DOTALL,
)
OPENCLAW_METADATA = re.compile(
    r"\s*(?:Conversation info|Sender|Channel info|Reply info)\s*\(untrusted metadata\):\s*```.*?```",
    re.IGNORECASE | re.DOTALL,
)
CLOSING = re.compile(rf"</({HOST_TAGS})>\Z")
MAX_CLOSING_CHARS = 50
REFERENCED_FILES = "\n--- Content from referenced files ---"  # Gemini CLI appends the files that are named with @
AROUND_TYPED = re.compile(r"<(command-args|user_query)>(.*)</\1>", re.DOTALL)
AROUND_PASTED = re.compile(r'^</?pasted_content id="[0-9a-f]{4}">$\n?', re.MULTILINE)


def typed_text(prompt: str) -> str:
    """With what was pasted into it. It is blank if the host wrote all of the prompt."""
    text = prompt.replace("\r\n", "\n").partition(REFERENCED_FILES)[0]
    text = _after(OPENCLAW_METADATA, text) or text  # the protocol keeps it if nothing else is there
    text = _after(BEFORE, text)
    if HOST_TURN.match(text):
        return ""
    text = _without_last_wrappers(text)
    if inner := AROUND_TYPED.fullmatch(text):
        text = inner[2]
    return AROUND_PASTED.sub("", text).strip()


def _after(wrapper: re.Pattern[str], text: str) -> str:
    start = 0
    while found := wrapper.match(text, start):
        start = found.end()
    return text[start:].strip()


def _without_last_wrappers(text: str) -> str:
    end = len(text)
    while closing := CLOSING.search(text, max(end - MAX_CLOSING_CHARS, 0), end):
        if (start := text.rfind(f"\n<{closing[1]}", 0, end)) < 0:
            break
        end = start
        while text[end - 1].isspace():
            end -= 1
    return text[:end]
