"""A tool call as recall reads it, and as the text that the log keeps and the Recall page takes."""

import posixpath

from click import unstyle

from analytics.models import CallKind
from common.text import storable
from common.tool_calls import (
    COMMAND,
    EDIT,
    MAX_CALL_PATHS,
    MAX_COMMAND_CHARS,
    MAX_LINE_CHARS,
    MAX_LINES,
    READ,
    ToolCall,
)
from credentials.spotting import masked

SHELL_PROMPT = "$ "
MAX_MASKED_CHARS = 20_000


def cleaned(call: ToolCall) -> ToolCall:
    """Masked before it is cut, since half a credential would not be known."""
    lines = _masked("\n".join(call.lines[-MAX_LINES:])).splitlines() if call.failed else []
    paths = (_masked(path)[:MAX_LINE_CHARS].strip().replace("\\", "/") for path in call.paths[:MAX_CALL_PATHS])
    return call._replace(
        command=_masked(call.command)[:MAX_COMMAND_CHARS],
        paths=[posixpath.normpath(path) for path in paths if path],
        lines=[line[:MAX_LINE_CHARS] for line in lines if line.strip()][-MAX_LINES:],
    )


def as_text(call: ToolCall) -> tuple[CallKind, str]:
    if call.paths and not (call.command and call.failed):
        return CallKind.EDIT if call.kind == EDIT else CallKind.READ, "\n".join(call.paths)
    command = [SHELL_PROMPT + "; ".join(call.command.splitlines())] if call.command else []
    return CallKind.FAILURE if call.failed else CallKind.COMMAND, "\n".join([*command, *call.lines])


def from_text(kind: str, text: str) -> ToolCall:
    lines = text.strip().splitlines()
    if kind in (CallKind.EDIT, CallKind.READ):
        return ToolCall(EDIT if kind == CallKind.EDIT else READ, paths=lines)
    if kind == CallKind.COMMAND:
        return ToolCall(COMMAND, text.strip().removeprefix(SHELL_PROMPT))
    command = lines.pop(0) if lines and lines[0].startswith(SHELL_PROMPT) else ""
    return ToolCall(COMMAND, command.removeprefix(SHELL_PROMPT), failed=True, lines=lines)


def _masked(text: str) -> str:
    return masked(storable(unstyle(text[:MAX_MASKED_CHARS])))
