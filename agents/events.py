"""A lifecycle event, and the reply in the form that its runtime wants."""

from dataclasses import dataclass, field
from typing import Any

from access.runtimes import RUNTIMES, Handover
from common.tool_calls import ToolCall
from memories.history import Author
from memories.visibility import EVERYTHING, Visibility


@dataclass(frozen=True)
class Event:
    name: str
    runtime: str
    runtime_id: str = ""
    native_name: str = ""
    session_id: str = ""
    parent_session_id: str = ""  # if the conversation is a subagent's
    context_mark: str | None = None  # from a host that drops the session-start text without starting again
    prompt: str = ""
    tool: ToolCall = field(default_factory=ToolCall)
    answer: str = ""  # the last of a turn
    branch: str = ""
    visibility: Visibility = EVERYTHING
    max_bytes: int | None = None  # of the text
    wants_tool_watch: bool = False
    actor: str = ""
    may_write: bool = False  # by its token

    @property
    def author(self) -> Author:
        return Author(self.actor, self.runtime, self.session_id, self.visibility)

    @property
    def is_known(self) -> bool:
        return self.runtime in RUNTIMES and self.name in RUNTIMES[self.runtime].formats


def host_output(event: Event, text: str) -> tuple[str, Any]:
    """The mode and the value."""
    if not text:
        return "none", None
    return RUNTIMES[event.runtime].formats[event.name](Handover(text, event.native_name, event.session_id))
