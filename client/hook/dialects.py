"""How each host speaks to the hook. `client.hosts` has the rest of a host, which the hook need not load."""

from common.events import HOOK_TEXT_BYTES, PROMPT_SUBMIT, SESSION_START, SUBAGENT_START, TOOL_DONE, TURN_END
from common.records import Record
from common.tool_calls import COMMAND, EDIT, READ

DEFAULT_TIMEOUT_MS = 10_000
MID_TURN_TIMEOUT_MS = 3000  # nobody has asked for anything then
CLAUDE_STYLE_EVENTS = {
    "SessionStart": SESSION_START,
    "UserPromptSubmit": PROMPT_SUBMIT,
    "SubagentStart": SUBAGENT_START,
    "Stop": TURN_END,
    "PostToolUse": TOOL_DONE,
}


class Forgetting(Record):
    """How to tell that a host has dropped the session-start text, where it does not ask for it again."""

    unheard_source: str  # of a session start whose output it ignores
    compaction_record: bytes  # what a compaction adds to its transcript


class Dialect(Record):
    client_type: str
    events: dict[str, str]  # our name for each, by the host's
    tools: dict[str, str]  # the kind of each that we watch, by the host's name for it
    max_bytes: int | None = HOOK_TEXT_BYTES
    notice_keys: tuple[str, ...] = ("systemMessage",)  # where a line for the user goes
    forgetting: Forgetting | None = None
    answer_record: bytes = b""  # what begins an answer in its transcript, if the end of a turn does not bring it


DIALECTS = {
    "claude-code": Dialect(
        "claudecode",
        CLAUDE_STYLE_EVENTS | {"PostToolUseFailure": TOOL_DONE},
        {"Bash": COMMAND, "Read": READ, "Edit": EDIT, "Write": EDIT, "NotebookEdit": EDIT},
    ),
    "codex": Dialect("codex", CLAUDE_STYLE_EVENTS, {"Bash": COMMAND, "apply_patch": EDIT}),
    "gemini": Dialect(
        "gemini",
        {"SessionStart": SESSION_START, "BeforeAgent": PROMPT_SUBMIT, "AfterAgent": TURN_END, "AfterTool": TOOL_DONE},
        {"run_shell_command": COMMAND, "read_file": READ, "replace": EDIT, "write_file": EDIT},
        max_bytes=None,
        # Its PreCompress event is no use: it fires before every request, and not after a compression.
        forgetting=Forgetting("clear", b'{"text":"Got it. Thanks for the additional context!"}'),
    ),
    "cursor": Dialect(
        "cursor",
        # Its postToolUseFailure can add no text.
        {
            "sessionStart": SESSION_START,
            "beforeSubmitPrompt": PROMPT_SUBMIT,
            "afterAgentResponse": TURN_END,
            "postToolUse": TOOL_DONE,
        },
        {"Shell": COMMAND, "Read": READ, "Write": EDIT},
        # It may not show a message at session start, so the agent is told as well.
        notice_keys=("user_message", "additional_context"),
    ),
    "copilot": Dialect(
        "copilot",
        # Under these names its payloads are like Claude Code's. That of a subagent's start has no id.
        {native: name for native, name in CLAUDE_STYLE_EVENTS.items() if name != SUBAGENT_START},
        # A payload has the first names, and a matcher is documented to see the second.
        {"Bash": COMMAND, "Read": READ, "Edit": EDIT, "Write": EDIT}
        | {"bash": COMMAND, "view": READ, "edit": EDIT, "create": EDIT},
        notice_keys=("systemMessage", "additionalContext"),
        answer_record=b'{"type":"assistant.message"',
    ),
    "opencode": Dialect(
        "opencode",
        {
            "session.created": SESSION_START,
            "chat.message": PROMPT_SUBMIT,
            "session.idle": TURN_END,
            "tool.execute.after": TOOL_DONE,
        },
        {"bash": COMMAND, "read": READ, "edit": EDIT, "write": EDIT, "apply_patch": EDIT},
        max_bytes=None,
        notice_keys=("notice",),
    ),
}
