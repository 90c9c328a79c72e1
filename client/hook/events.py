"""From a host's payload to the server's lifecycle event."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from client.hook.errors import HookError
from client.hook.project import Project
from client.hosts import HOSTS, Forgetting, Hooks, hooked_hosts
from common.events import PROMPT_SUBMIT, TOOL_DONE, TURN_END, UNHEARD

# JSON takes up to six bytes for a character, and the server accepts 2 MB.
MAX_PROMPT_CHARS = 200_000
MAX_ANSWER_CHARS = 2000
ANSWER_KEYS = ("last_assistant_message", "prompt_response", "text")
FENCED_CODE = r"(?ms)^[ \t]*+(`{3,}+|~{3,}+).*?(?:^[ \t]*+\1|\Z)"


class Event(NamedTuple):
    runtime: str
    hooks: Hooks
    name: str
    native_name: str
    normalized: dict[str, Any]  # all that the server is told of the payload
    folder: Path | None
    payload: dict[str, Any]

    @property
    def is_mid_turn(self) -> bool:
        return self.name in (TOOL_DONE, TURN_END)


def read_event(host_name: str, stdin: bytes) -> Event | None:
    """None for an event that is not ours, as when Cursor runs the hooks of Claude Code."""
    if not (host_name in HOSTS and (hooks := (host := HOSTS[host_name]()).hooks)):
        raise HookError(f"The command must be `lore hook HOST`, with one of {', '.join(hooked_hosts())}.")
    try:
        payload = json.loads(stdin.decode("utf-8-sig", "replace"))
        native_name = payload["hook_event_name"]
    except (ValueError, KeyError, TypeError) as error:
        raise HookError("The host sent no JSON with a hook_event_name. Update the host.") from error
    if not (name := hooks.events.get(native_name)):
        return None
    # Cursor sends no cwd, and runs hooks in a folder of its own.
    folder = payload.get("cwd") or next(iter(payload.get("workspace_roots") or ()), None)
    normalized = {"session_id": payload.get("conversation_id") or payload.get("session_id") or ""}
    if agent_id := payload.get("agent_id"):
        normalized["agent_id"] = agent_id
    if name == PROMPT_SUBMIT:
        normalized["prompt"] = _both_ends(payload.get("prompt") or "")
    event = Event(host.client_type, hooks, name, native_name, normalized, Path(folder) if folder else None, payload)
    if name == TURN_END:
        normalized["answer"] = _gist(_answer(payload, hooks))
    if hooks.forgetting and not event.is_mid_turn:
        normalized["context_mark"] = _context_mark(payload, hooks.forgetting)
    return event


def request_body(event: Event, project: Project, wants_watch: bool) -> bytes:
    body: dict[str, Any] = {
        "protocol_version": "lore.lifecycle.v1",
        "runtime": {"runtime_id": event.runtime, "runtime_family": event.runtime},
        "event": {"name": event.name, "native_name": event.native_name},
        "normalized": event.normalized,
        "project": project.for_server(),
        "wants_tool_watch": wants_watch,
    }
    if event.hooks.max_bytes:
        body["max_bytes"] = event.hooks.max_bytes
    return json.dumps(body, ensure_ascii=False).encode(errors="replace")  # a host may cut a surrogate pair in two


def _context_mark(payload: dict[str, Any], forgetting: Forgetting) -> str:
    if payload.get("source") == forgetting.unheard_source:
        return UNHEARD
    from client.hook.transcript import last_compaction  # the other hosts need not wait for mmap

    return last_compaction(payload.get("transcript_path") or "", forgetting.compaction_record)


def _answer(payload: dict[str, Any], hooks: Hooks) -> str:
    if hooks.answer_record:
        from client.hook.transcript import last_answer

        return last_answer(payload.get("transcript_path") or "", hooks.answer_record)
    return next((payload[key] for key in ANSWER_KEYS if payload.get(key)), "")


def _gist(answer: str) -> str:
    """A block of code may be a file's content. Masking comes before the cut, which could halve a credential."""
    from credentials.spotting import masked

    return masked(re.sub(FENCED_CODE, "…", answer)[: 10 * MAX_ANSWER_CHARS])[:MAX_ANSWER_CHARS]


def _both_ends(prompt: str) -> str:
    """The question comes before or after a long paste."""
    half = MAX_PROMPT_CHARS // 2
    return prompt if len(prompt) <= MAX_PROMPT_CHARS else f"{prompt[:half]}\n…\n{prompt[-half:]}"
