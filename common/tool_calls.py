"""A tool call as the hook reports it, and which calls are worth a request. The hook imports this on every call."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from common.globs import glob_matches

COMMAND, READ, EDIT, OTHER = KINDS = ("command", "read", "edit", "other")
# The server reads no more than this of a call.
MAX_COMMAND_CHARS, MAX_CALL_PATHS, MAX_LINES, MAX_LINE_CHARS = 1000, 20, 30, 400
REPEATED_FAILURES = 2

QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
SEPARATOR = re.compile(r"[;&|\n()]+")
PREFIX = re.compile(r"\w+=.*|sudo|time|env|exec|nohup|\$")


class ToolCall(NamedTuple):
    """`normalized.tool` of a `tool.done` event."""

    kind: str = OTHER
    command: str = ""
    paths: Sequence[str] = ()  # from the root of the repository, with forward slashes
    failed: bool = False
    lines: Sequence[str] = ()  # the telling lines of a failure
    after_failures: int = 0  # how often this command had failed in the conversation before it passed now


def may_matter(call: ToolCall, watch: Mapping[str, Any] | None) -> bool:
    """Whether to send a call, given the server's latest `tool_watch`. Without one, only the server can tell."""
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
    for part in SEPARATOR.split(QUOTED.sub("''", line[:MAX_COMMAND_CHARS])):
        given = part.split()
        start = next((at for at, word in enumerate(given) if not PREFIX.fullmatch(word)), len(given))
        if given := given[start:]:
            found.append([given[0].rpartition("/")[2], *given[1:]])
    return found


def commands_run(line: str, patterns: Sequence[str]) -> list[str]:
    """A pattern is a program and words that must all follow it, such as `git push --force`, or a flag alone."""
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
