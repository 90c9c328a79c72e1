"""From a host's account of a tool call to the little that the server is told of it."""

from __future__ import annotations

import os

from client.hook.conversation import Conversation
from client.hook.files import read_bytes
from client.hook.project import OFF, find_project
from common.tool_calls import COMMAND, EDIT, MAX_CALL_PATHS, MAX_COMMAND_CHARS, ToolCall, may_matter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PATH_KEYS = ("file_path", "filePath", "notebook_path", "path")
# The lines of a patch that name a file.
PATCH_HEADINGS = ("*** Add File", "*** Update File", "*** Delete File", "*** Move to")
MAX_WORDS = 200
MAX_COMPARED_BYTES = 1_000_000


def call_to_send(kind: str, payload: dict[str, Any], folder: str, conversation: Conversation) -> ToolCall | None:
    """None for a routine call."""
    arguments = payload.get("tool_input")
    if payload.get("is_interrupt") or not isinstance(arguments, dict):
        return None
    if kind == COMMAND:
        return _command_call(str(arguments.get("command") or ""), payload, folder, conversation)
    names = [str(arguments[key]) for key in PATH_KEYS if arguments.get(key)]
    if kind == EDIT:
        names += _patched_files(str(arguments.get("command") or arguments.get("patchText") or ""))
    files = _resolved(names[:MAX_CALL_PATHS], folder)
    # Its error is left out, and so is the fact of it: that of an edit quotes the file.
    call = ToolCall(kind, paths=_from_root(files, conversation.root))
    return call if call.paths and _is_news(call, conversation) and not _is_off(files) else None


def _command_call(source: str, payload: dict[str, Any], folder: str, conversation: Conversation) -> ToolCall | None:
    from client.hook.outcomes import outcome_of
    from client.hook.shell import Command
    from client.hook.telling import looks_failed, telling_lines

    command = Command(source)
    outline, prints_files = command.outline(), command.prints_files()
    failed, output = outcome_of(payload)
    if not (failed or prints_files) and (failed is None or command.hides_status):
        failed = looks_failed(output)
    named = [path for path in _resolved(command.words[:MAX_WORDS], folder) if os.path.exists(path)]
    files = [path for path in named if os.path.isfile(path)][:MAX_CALL_PATHS]
    # A search that finds nothing fails too, and there is no lesson in it.
    earlier = 0 if prints_files else conversation.count_run(outline.partition(" | ")[0], bool(failed))
    paths = _from_root(files, conversation.root) if prints_files else []  # it is how Codex reads a file
    call = ToolCall(COMMAND, outline, paths, bool(failed), after_failures=0 if failed else earlier)
    if not _is_news(call, conversation) or _is_off(named):
        return None
    from credentials.spotting import masked

    lines = telling_lines(output, _lines_of(command.texts, files)) if failed and not prints_files else []
    return call._replace(command=masked(outline)[:MAX_COMMAND_CHARS], lines=lines)


def _patched_files(patch: str) -> list[str]:
    lines = (line.removesuffix("\r").partition(": ") for line in patch.split("\n"))
    return [name for heading, _, name in lines if heading in PATCH_HEADINGS and name]


def _is_news(call: ToolCall, conversation: Conversation) -> bool:
    return may_matter(call, conversation.watch) and (call.failed or conversation.is_first_in_turn(repr(call)))


def _resolved(names: list[str], folder: str) -> list[str]:
    """A name after a folder is looked for in it too, as after `cd`."""
    places, found = [folder], []
    for name in names:
        for place in places[:1] + places[1:][-1:] if name and "\0" not in name else ():
            found.append(os.path.normpath(os.path.join(place, os.path.expanduser(name))))
            if os.path.isdir(found[-1]):
                places.append(found[-1])
    return list(dict.fromkeys(found))


def _from_root(files: list[str], root: str) -> list[str]:
    """A file outside the project is none of the server's business."""
    real = (os.path.join(os.path.realpath(folder), name) for folder, name in map(os.path.split, files))
    inside = os.path.join(root, "")
    return [file.removeprefix(inside) for file in real if file.startswith(inside) and file != inside]


def _is_off(paths: list[str]) -> bool:
    """An agent may reach from its own folder into one that has memory off."""
    folders = {path if os.path.isdir(path) else os.path.dirname(path) for path in paths}
    return any(find_project(folder).mode == OFF for folder in folders)


def _lines_of(texts: list[str], files: list[str]) -> set[str]:
    """What any program may echo: the text in its command, and the files that it was given."""
    beginnings = [read_bytes(file, MAX_COMPARED_BYTES) for file in files if os.access(file, os.R_OK)]
    contents = (data.decode("utf-8-sig", "replace") for data in beginnings)
    return {line.strip() for text in (*texts, *contents) for line in text.splitlines()}
