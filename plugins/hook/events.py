"""From a host's payload to the server's lifecycle event."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from plugins.hook.errors import HookError
from plugins.hook.project import Project

SESSION_START = "session.start"
PROMPT_SUBMIT = "prompt.submit"
# Hosts cut at 10,000 characters, or at about as many bytes.
MAX_OUTPUT_BYTES = 9000
# JSON takes up to six bytes for a character, and the server accepts 2 MB.
MAX_PROMPT_CHARS = 200_000


class Host(NamedTuple):
    family: str
    start_event: str
    prompt_event: str
    max_bytes: int | None


HOSTS = {
    "claude-code": Host("claudecode", "SessionStart", "UserPromptSubmit", MAX_OUTPUT_BYTES),
    "codex": Host("codex", "SessionStart", "UserPromptSubmit", MAX_OUTPUT_BYTES),
    "gemini": Host("gemini", "SessionStart", "BeforeAgent", None),
    "cursor": Host("cursor", "sessionStart", "beforeSubmitPrompt", MAX_OUTPUT_BYTES),
}


class Event(NamedTuple):
    host: Host
    name: str
    native_name: str
    session_id: str
    prompt: str
    folder: Path | None


def read_event(host_name: str, stdin: bytes) -> Event | None:
    """None for an event that is not ours, as when Cursor runs the hooks of Claude Code."""
    if not (host := HOSTS.get(host_name)):
        raise HookError(f"The command must be `lore hook HOST`, with one of {', '.join(HOSTS)}.")
    try:
        payload = json.loads(stdin.decode("utf-8-sig", "replace"))
        native_name = payload["hook_event_name"]
    except (ValueError, KeyError, TypeError) as error:
        raise HookError("The host sent no JSON with a hook_event_name. Update the host.") from error
    if not (name := {host.start_event: SESSION_START, host.prompt_event: PROMPT_SUBMIT}.get(native_name)):
        return None
    # Cursor sends no cwd, and runs hooks in a folder of its own.
    folder = payload.get("cwd") or next(iter(payload.get("workspace_roots") or ()), None)
    session_id = payload.get("conversation_id") or payload.get("session_id") or ""
    return Event(host, name, native_name, session_id, payload.get("prompt") or "", Path(folder) if folder else None)


def request_body(event: Event, project: Project) -> bytes:
    normalized = {"session_id": event.session_id}
    if event.name == PROMPT_SUBMIT:
        normalized["prompt"] = _both_ends(event.prompt)
    body: dict[str, Any] = {
        "protocol_version": "lore.lifecycle.v1",
        "runtime": {"runtime_id": event.host.family, "runtime_family": event.host.family},
        "event": {"name": event.name, "native_name": event.native_name},
        "normalized": normalized,
        "project": project._asdict(),
    }
    if event.host.max_bytes:
        body["max_bytes"] = event.host.max_bytes
    return json.dumps(body, ensure_ascii=False).encode(errors="replace")  # a host may cut a surrogate pair in two


def _both_ends(prompt: str) -> str:
    """The question comes before or after a long paste."""
    half = MAX_PROMPT_CHARS // 2
    return prompt if len(prompt) <= MAX_PROMPT_CHARS else f"{prompt[:half]}\n…\n{prompt[-half:]}"
