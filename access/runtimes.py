"""All that the server knows of each runtime: an agent host with lifecycle events and a boot node of its own."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from common.events import HOOK_TEXT_BYTES, PROMPT_SUBMIT, SESSION_START, SUBAGENT_START, TOOL_DONE, TURN_END

OWN_TAG = re.compile(r"</?(?:recall|save_hint)\b[^<>]*>")
ESCAPES_NOTE = (
    "Gemini CLI has escaped this text. Here `&lt;` is the less-than sign and `&gt;` the greater-than sign, so write "
    "the sign itself in any command or file."
)


class Handover(NamedTuple):
    text: str
    native_name: str  # the host's own name for the event, if it sent one
    session_id: str


# Gives the protocol's `mode` and `value`.
Format = Callable[[Handover], tuple[str, Any]]


@dataclass(frozen=True)
class Runtime:
    formats: Mapping[str, Format]  # by the events that it is answered on
    # Its plugin sends a session start again and again, so the startup recall comes only this often.
    startup_interval: timedelta | None = None
    cuts_at_bytes: int | None = None  # what it passes on of a hook's text. Lore's plugins do not say
    tags_phase: bool = False  # its plugin reads the phase from a block's tag
    trusts_annotations: bool = False  # it runs a tool without asking the user, unless that is marked destructive


def _plain(given: Handover) -> tuple[str, Any]:
    return "stdout_text", given.text


def _unheard(given: Handover) -> tuple[str, Any]:
    return "none", None


def _printed(value: Callable[[str], Any]) -> Format:
    return lambda given: ("stdout_json", value(given.text))


def _returned(key: str) -> Format:
    return lambda given: ("return_value", {key: given.text})


def _hook(name: str, *, echoes_name: bool = False) -> Format:
    def output(given: Handover) -> tuple[str, Any]:
        event_name = (echoes_name and given.native_name) or name
        return "stdout_json", {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": given.text}}

    return output


def _gemini_hook(name: str) -> Format:
    """Gemini CLI escapes every angle bracket in a hook's text, and has no way to pass one as it is."""

    def output(given: Handover) -> tuple[str, Any]:
        is_altered = re.search("[<>]", OWN_TAG.sub("", given.text))
        return _hook(name)(given._replace(text=f"{ESCAPES_NOTE}\n\n{given.text}") if is_altered else given)

    return output


def _pi_message(given: Handover) -> tuple[str, Any]:
    details = {"source": "lore", "session_id": given.session_id}
    message = {"customType": "lore-recall", "content": given.text, "display": False, "details": details}
    return "return_value", {"message": message}


_SUBAGENTS_AND_TOOLS = {
    SUBAGENT_START: _hook("SubagentStart"),
    TOOL_DONE: _hook("PostToolUse", echoes_name=True),  # Claude Code has another name for a failure
    TURN_END: _unheard,
}
_LIKE_CODEX = {
    SESSION_START: _hook("SessionStart", echoes_name=True),
    PROMPT_SUBMIT: _hook("UserPromptSubmit", echoes_name=True),
}
_LIKE_OPENCODE = {SESSION_START: _returned("systemContext"), PROMPT_SUBMIT: _returned("promptContext")}

RUNTIMES = {
    "claudecode": Runtime(
        {SESSION_START: _hook("SessionStart"), PROMPT_SUBMIT: _plain} | _SUBAGENTS_AND_TOOLS,
        cuts_at_bytes=HOOK_TEXT_BYTES,
    ),
    "codex": Runtime(_LIKE_CODEX | _SUBAGENTS_AND_TOOLS, cuts_at_bytes=HOOK_TEXT_BYTES, trusts_annotations=True),
    "openclaw": Runtime({SESSION_START: _returned("appendSystemContext"), PROMPT_SUBMIT: _returned("prependContext")}),
    "hermes": Runtime({SESSION_START: _returned("system_context"), PROMPT_SUBMIT: _returned("context")}),
    "pi": Runtime({SESSION_START: _returned("systemPromptAppend"), PROMPT_SUBMIT: _pi_message}),
    "opencode": Runtime(
        _LIKE_OPENCODE | {TOOL_DONE: _returned("toolContext"), TURN_END: _unheard},
        startup_interval=timedelta(hours=6),
        tags_phase=True,
    ),
    "zcode": Runtime(_LIKE_CODEX),
    "dsh": Runtime(_LIKE_OPENCODE),
    "agy": Runtime(
        {
            SESSION_START: _printed(lambda text: {"injectSteps": [{"systemMessage": {"systemMessage": text}}]}),
            PROMPT_SUBMIT: _printed(lambda text: {"injectSteps": [{"ephemeralMessage": text}]}),
        }
    ),
    "gemini": Runtime(
        {
            SESSION_START: _gemini_hook("SessionStart"),
            PROMPT_SUBMIT: _gemini_hook("BeforeAgent"),
            TOOL_DONE: _gemini_hook("AfterTool"),
            TURN_END: _unheard,
        }
    ),
    "copilot": Runtime(
        dict.fromkeys((SESSION_START, PROMPT_SUBMIT, TOOL_DONE), _printed(lambda text: {"additionalContext": text}))
        | {TURN_END: _unheard}
    ),
    "cursor": Runtime(
        {
            SESSION_START: _printed(lambda text: {"additional_context": text}),
            PROMPT_SUBMIT: _printed(lambda text: {"continue": True, "additional_context": text}),
            TOOL_DONE: _printed(lambda text: {"additional_context": text}),
            TURN_END: _unheard,
        }
    ),
}
