"""A tool call as the hook reports it, and which calls are worth a request. The hook imports this on every call."""

from __future__ import annotations

from common.patterns import Pattern
from common.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

COMMAND, READ, EDIT, OTHER = KINDS = ("command", "read", "edit", "other")
# The server reads no more than this of a call.
MAX_COMMAND_CHARS, MAX_CALL_PATHS, MAX_LINES, MAX_LINE_CHARS = 1000, 20, 30, 400
REPEATED_FAILURES = 2

QUOTED = Pattern(r"""'[^']*'|"[^"]*\"""")
SIMPLE_COMMAND = Pattern(r"[^;&|\n()]+")
PREFIX = Pattern(r"^(?:\w+=.*|sudo|time|env|exec|nohup|\$)\Z")


class ToolCall(Record):
    """`normalized.tool` of a `tool.done` event."""

    kind: str = OTHER
    command: str = ""
    paths: Sequence[str] = ()  # from the root of the repository, with forward slashes
    failed: bool = False
    lines: Sequence[str] = ()  # the telling lines of a failure
    after_failures: int = 0  # how often this command had failed in the conversation before it passed now


def may_matter(call: ToolCall, watch: Mapping[str, Any] | None) -> bool:
    """Whether to send a call, given the server's latest `tool_watch`. Without one, only the server can tell."""
    from common.globs import glob_matches  # a prompt's hook loads this module too

    if watch is None:
        return bool(call.failed or call.command or call.paths)
    if not watch["on"]:
        return False
    return (
        call.failed
        or call.after_failures >= REPEATED_FAILURES
        or not set(watch["names"]).isdisjoint(name for path in call.paths for name in path.lower().split("/"))
        or any(glob_matches(glob, path) for path in call.paths for glob in watch["globs"])
        or bool(commands_run(call.command, watch["commands"]))
    )


def simple_commands(line: str) -> list[list[str]]:
    """The words of each command in a line of shell, from its program's bare name on. Quoted text is data."""
    found = []
    for part in SIMPLE_COMMAND.findall(QUOTED.sub("''", line[:MAX_COMMAND_CHARS])):
        given = part.split()
        start = next((at for at, word in enumerate(given) if not PREFIX.search(word)), len(given))
        if given := given[start:]:
            found.append([given[0].rpartition("/")[2], *given[1:]])
    return found


def commands_run(line: str, patterns: Sequence[str]) -> list[str]:
    """A pattern is a program and words that must all follow it, such as `git push --force`, or a flag alone."""
    # Most lines end here, and the hook then needs no `re`.
    if not (patterns := [pattern for pattern in patterns if all(word in line for word in pattern.split())]):
        return []
    commands = [
        (program, {*rest, *(word.partition("=")[0] for word in rest)}) for program, *rest in simple_commands(line)
    ]
    return [
        pattern
        for pattern in patterns
        for first, *others in [pattern.split()]
        if any(
            (first in rest if first[0] == "-" else first == program) and rest >= {*others} for program, rest in commands
        )
    ]
