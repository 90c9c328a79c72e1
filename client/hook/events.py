"""From a host's payload to the server's lifecycle event."""

from __future__ import annotations

from client.hook import quick_json
from client.hook.dialects import DIALECTS, Dialect, Forgetting
from client.hook.errors import HookError
from client.hook.project import Project
from common.events import PROMPT_SUBMIT, TOOL_DONE, TURN_END, UNHEARD
from common.patterns import Pattern
from common.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# JSON takes up to six bytes for a character, and the server accepts 2 MB.
MAX_PROMPT_CHARS = 200_000
MAX_ANSWER_CHARS = 2000
ANSWER_KEYS = ("last_assistant_message", "prompt_response", "text")
FENCED_CODE = Pattern(r"(?ms)^[ \t]*+(`{3,}+|~{3,}+).*?(?:^[ \t]*+\1|\Z)", "```", "~~~")


class Event(Record):
    dialect: Dialect
    name: str
    native_name: str
    normalized: dict[str, Any]  # all that the server is told of the payload
    folder: str  # blank if the host names none
    payload: dict[str, Any]

    @property
    def is_mid_turn(self) -> bool:
        return self.name in (TOOL_DONE, TURN_END)


def read_event(host_name: str, stdin: bytes) -> Event | None:
    """None for an event that is not ours, as when Cursor runs the hooks of Claude Code."""
    if not (dialect := DIALECTS.get(host_name)):
        raise HookError(f"The command must be `lore hook HOST`, with one of {', '.join(DIALECTS)}.")
    try:
        payload = quick_json.loads(stdin.decode(errors="replace").removeprefix(quick_json.BYTE_ORDER_MARK))
        native_name = payload["hook_event_name"]
    except (ValueError, KeyError, TypeError) as error:
        raise HookError("The host sent no JSON with a hook_event_name. Update the host.") from error
    if not (name := dialect.events.get(native_name)):
        return None
    # Cursor sends no cwd, and runs hooks in a folder of its own.
    folder = payload.get("cwd") or next(iter(payload.get("workspace_roots") or ()), "")
    normalized = {"session_id": payload.get("conversation_id") or payload.get("session_id") or ""}
    if agent_id := payload.get("agent_id"):
        normalized["agent_id"] = agent_id
    if name == PROMPT_SUBMIT:
        normalized["prompt"] = _both_ends(payload.get("prompt") or "")
    event = Event(dialect, name, native_name, normalized, folder, payload)
    if name == TURN_END:
        normalized["answer"] = _gist(_answer(payload, dialect))
    if dialect.forgetting and not event.is_mid_turn:
        normalized["context_mark"] = _context_mark(payload, dialect.forgetting)
    return event


def request_body(event: Event, project: Project, wants_watch: bool) -> bytes:
    body: dict[str, Any] = {
        "protocol_version": "lore.lifecycle.v1",
        "runtime": {"runtime_id": event.dialect.client_type, "runtime_family": event.dialect.client_type},
        "event": {"name": event.name, "native_name": event.native_name},
        "normalized": event.normalized,
        "project": project.for_server(),
        "wants_tool_watch": wants_watch,
    }
    if event.dialect.max_bytes:
        body["max_bytes"] = event.dialect.max_bytes
    return quick_json.dumps(body).encode(errors="replace")  # a host may cut a surrogate pair in two


def _context_mark(payload: dict[str, Any], forgetting: Forgetting) -> str:
    if payload.get("source") == forgetting.unheard_source:
        return UNHEARD
    from client.hook.transcript import last_compaction  # the other hosts need not wait for mmap

    return last_compaction(payload.get("transcript_path") or "", forgetting.compaction_record)


def _answer(payload: dict[str, Any], dialect: Dialect) -> str:
    if dialect.answer_record:
        from client.hook.transcript import last_answer

        return last_answer(payload.get("transcript_path") or "", dialect.answer_record)
    return next((payload[key] for key in ANSWER_KEYS if payload.get(key)), "")


def _gist(answer: str) -> str:
    """A block of code may be a file's content. Masking comes before the cut, which could halve a credential."""
    from credentials.spotting import masked

    return masked(FENCED_CODE.sub("…", answer)[: 10 * MAX_ANSWER_CHARS])[:MAX_ANSWER_CHARS]


def _both_ends(prompt: str) -> str:
    """The question comes before or after a long paste."""
    half = MAX_PROMPT_CHARS // 2
    return prompt if len(prompt) <= MAX_PROMPT_CHARS else f"{prompt[:half]}\n…\n{prompt[-half:]}"
