"""How each runtime wants to be handed text."""

from dataclasses import dataclass
from typing import Any

from wire.clients import RUNTIMES

SESSION_START = "session.start"
PROMPT_SUBMIT = "prompt.submit"

HOOK_NAMES = {SESSION_START: "SessionStart", PROMPT_SUBMIT: "UserPromptSubmit"}
# The key that holds the text at session start, and then for a prompt.
RETURN_KEYS = {
    "openclaw": ("appendSystemContext", "prependContext"),
    "hermes": ("system_context", "context"),
    "pi": ("systemPromptAppend", "message"),
    "opencode": ("systemContext", "promptContext"),
    "dsh": ("systemContext", "promptContext"),
}


@dataclass(frozen=True)
class Event:
    name: str
    runtime: str
    runtime_id: str = ""
    native_name: str = ""
    session_id: str = ""
    prompt: str = ""
    project_names: tuple[str, ...] = ()
    only_projects: bool = False
    max_bytes: int | None = None  # of the text
    actor: str = ""

    @property
    def is_known(self) -> bool:
        return self.runtime in RUNTIMES and self.name in HOOK_NAMES


def host_output(event: Event, text: str) -> tuple[str, Any]:
    """The mode and the value."""
    starts = event.name == SESSION_START
    match event.runtime:
        case _ if not text:
            return "none", None
        case "claudecode" if not starts:
            return "stdout_text", text
        case "claudecode":
            return "stdout_json", _hook(HOOK_NAMES[event.name], text)
        case "codex" | "zcode":
            return "stdout_json", _hook(event.native_name or HOOK_NAMES[event.name], text)
        case "gemini":
            return "stdout_json", _hook("SessionStart" if starts else "BeforeAgent", text)
        case "cursor":
            return "stdout_json", {"additional_context": text} if starts else {
                "continue": True,
                "additional_context": text,
            }
        case "agy":
            step = {"systemMessage": {"systemMessage": text}} if starts else {"ephemeralMessage": text}
            return "stdout_json", {"injectSteps": [step]}
        case "pi" if not starts:
            details = {"source": "lore", "session_id": event.session_id}
            message = {"customType": "lore-recall", "content": text, "display": False, "details": details}
            return "return_value", {"message": message}
        case _:
            return "return_value", {RETURN_KEYS[event.runtime][0 if starts else 1]: text}


def _hook(name: str, text: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
