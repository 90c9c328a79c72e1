"""From a host's account of a tool call to the little that the server is told of it."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from client.hook.conversation import Conversation
from client.hook.project import OFF, find_project
from common.tool_calls import COMMAND, EDIT, MAX_CALL_PATHS, MAX_COMMAND_CHARS, ToolCall, may_matter

PATH_KEYS = ("file_path", "filePath", "notebook_path", "path")
PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$"
# Gemini CLI's account of a command.
GEMINI_STATUS = r"(?m)^Exit Code: -?[1-9]"
GEMINI_FRAME = r"(?m)^(?:Output: (?:\(empty\)$)?|(?:Process Group PGID|Background PIDs): .*|</?untrusted\w*.*>$)"
STATUS_LINE = r"(?m)^Exit [Cc]ode:? -?\d+$"
COPILOT_STATUS = r"(?m)^<.{0,80} with exit code (-?\d{1,9})>$"
MAX_WORDS = 200
MAX_COMPARED_BYTES = 1_000_000

Payload = dict[str, Any]


def call_to_send(kind: str, payload: Payload, folder: Path, conversation: Conversation) -> ToolCall | None:
    """None for a routine call."""
    arguments = payload.get("tool_input")
    if payload.get("is_interrupt") or not isinstance(arguments, dict):
        return None
    if kind == COMMAND:
        return _command_call(str(arguments.get("command") or ""), payload, folder, conversation)
    names = [str(arguments[key]) for key in PATH_KEYS if arguments.get(key)]
    if kind == EDIT:
        names += re.findall(PATCHED_FILE, str(arguments.get("command") or arguments.get("patchText") or ""))
    files = _resolved(names[:MAX_CALL_PATHS], folder)
    # Its error is left out, and so is the fact of it: that of an edit quotes the file.
    call = ToolCall(kind, paths=_from_root(files, conversation.root))
    return call if call.paths and _is_news(call, conversation) and not _is_off(files) else None


def _command_call(source: str, payload: Payload, folder: Path, conversation: Conversation) -> ToolCall | None:
    from client.hook.shell import Command
    from client.hook.telling import looks_failed, telling_lines

    command = Command(source)
    outline, prints_files = command.outline(), command.prints_files()
    failed, output = _outcome(payload)
    if not (failed or prints_files) and (failed is None or command.hides_status):
        failed = looks_failed(output)
    named = [path for path in _resolved(command.words[:MAX_WORDS], folder) if os.path.exists(path)]  # noqa: PTH110
    files = [path for path in named if path.is_file()][:MAX_CALL_PATHS]
    # A search that finds nothing fails too, and there is no lesson in it.
    earlier = 0 if prints_files else conversation.count_run(outline.partition(" | ")[0], bool(failed))
    paths = _from_root(files, conversation.root) if prints_files else []  # it is how Codex reads a file
    call = ToolCall(COMMAND, outline, paths, bool(failed), after_failures=0 if failed else earlier)
    if not _is_news(call, conversation) or _is_off(named):
        return None
    from credentials.spotting import masked

    lines = telling_lines(output, _lines_of(command.texts, files)) if failed and not prints_files else []
    return call._replace(command=masked(outline)[:MAX_COMMAND_CHARS], lines=lines)


def _outcome(payload: Payload) -> tuple[bool | None, str]:
    """Whether the command failed, if the host says, and what it printed."""
    if "error" in payload:  # Claude Code
        return True, re.sub(STATUS_LINE, "", str(payload["error"]))
    if isinstance(result := payload.get("tool_result"), dict):  # Copilot CLI
        text = str(result.get("text_result_for_llm", ""))
        return any(map(int, re.findall(COPILOT_STATUS, text)[-1:])), re.sub(COPILOT_STATUS, "", text)
    response = payload.get("tool_response")
    if isinstance(printed := payload.get("tool_output"), str):  # Cursor
        try:
            response = json.loads(printed)
        except ValueError:
            response = printed
    if not isinstance(response, dict):  # Codex
        from client.hook.transcript import has_failed

        return has_failed(payload.get("transcript_path") or "", payload.get("tool_use_id", "")), str(response or "")
    if "llmContent" in response:
        text = str(response["llmContent"])
        failed = bool(response.get("error") or re.search(GEMINI_STATUS, text))
        return failed, re.sub(f"{GEMINI_FRAME}|{STATUS_LINE.removeprefix('(?m)')}", "", text)
    output = "\n".join(str(response[key]) for key in ("stdout", "stderr", "output") if response.get(key))
    return bool(response.get("exitCode")), output


def _is_news(call: ToolCall, conversation: Conversation) -> bool:
    return may_matter(call, conversation.watch) and (call.failed or conversation.is_first_in_turn(repr(call)))


def _resolved(names: Iterable[str], folder: Path) -> list[Path]:
    """A name after a folder is looked for in it too, as after `cd`."""
    places, found = [str(folder)], []
    for name in names:
        for place in places[:1] + places[1:][-1:] if name and "\0" not in name else ():
            found.append(os.path.normpath(os.path.join(place, os.path.expanduser(name))))  # noqa: PTH111, PTH118
            if os.path.isdir(found[-1]):  # noqa: PTH112 (a word may be too long for a name, and then `Path` raises)
                places.append(found[-1])
    return [Path(path) for path in dict.fromkeys(found)]


def _from_root(files: list[Path], root: Path) -> list[str]:
    """A file outside the project is none of the server's business."""
    real = (file.parent.resolve() / file.name for file in files)
    return [file.relative_to(root).as_posix() for file in real if root in file.parents]


def _is_off(paths: list[Path]) -> bool:
    """An agent may reach from its own folder into one that has memory off."""
    return any(
        find_project(folder).mode == OFF for folder in {path if path.is_dir() else path.parent for path in paths}
    )


def _lines_of(texts: list[str], files: list[Path]) -> set[str]:
    """What any program may echo: the text in its command, and the files that it was given."""
    return {line.strip() for text in (*texts, *_beginnings(files)) for line in text.splitlines()}


def _beginnings(files: list[Path]) -> Iterator[str]:
    for file in files:
        if os.access(file, os.R_OK):
            with file.open("rb") as stream:
                yield stream.read(MAX_COMPARED_BYTES).decode("utf-8-sig", "replace")
