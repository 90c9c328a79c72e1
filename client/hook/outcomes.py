"""How a command ended, from each host's own account of it."""

from __future__ import annotations

from client.hook import quick_json
from common.patterns import Pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STATUS_LINE = Pattern(r"(?m)^Exit [Cc]ode:? -?\d+$", "exit code")
GEMINI_FAILURE = Pattern(r"(?m)^Exit Code: -?[1-9]", "exit code")
GEMINI_NOTES = ("Process Group PGID: ", "Background PIDs: ")
GEMINI_TAGS = ("<untrusted", "</untrusted")
COPILOT_STATUS = " with exit code "


def outcome_of(payload: dict[str, Any]) -> tuple[bool | None, str]:
    """Whether the command failed, if the host says, and what it printed."""
    if "error" in payload:  # Claude Code
        return True, STATUS_LINE.sub("", str(payload["error"]))
    if isinstance(result := payload.get("tool_result"), dict):  # Copilot CLI
        lines = [(line, _copilot_status(line)) for line in str(result.get("text_result_for_llm", "")).split("\n")]
        statuses = [status for _, status in lines if status is not None]
        return any(statuses[-1:]), "\n".join(line if status is None else "" for line, status in lines)
    response = payload.get("tool_response")
    if isinstance(printed := payload.get("tool_output"), str):  # Cursor
        try:
            response = quick_json.loads(printed)
        except ValueError:
            response = printed
    if not isinstance(response, dict):  # Codex
        from client.hook.transcript import has_failed

        return has_failed(payload.get("transcript_path") or "", payload.get("tool_use_id", "")), str(response or "")
    if "llmContent" in response:  # Gemini CLI
        text = str(response["llmContent"])
        failed = bool(response.get("error") or GEMINI_FAILURE.search(text))
        return failed, "\n".join(map(_without_gemini_frame, STATUS_LINE.sub("", text).split("\n")))
    output = "\n".join(str(response[key]) for key in ("stdout", "stderr", "output") if response.get(key))
    return bool(response.get("exitCode")), output


def _copilot_status(line: str) -> int | None:
    """Of a line such as `<shellId: 0 completed with exit code 2>`."""
    start, _, status = line.removesuffix(">").rpartition(COPILOT_STATUS)
    is_status = start.startswith("<") and line.endswith(">") and status.removeprefix("-").isdecimal()
    return int(status) if is_status and len(status) <= 10 else None


def _without_gemini_frame(line: str) -> str:
    is_frame = line.startswith(GEMINI_NOTES) or (line.startswith(GEMINI_TAGS) and line.endswith(">"))
    return "" if is_frame or line == "Output: (empty)" else line.removeprefix("Output: ")
