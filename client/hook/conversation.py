"""What the hook remembers from one run to the next. Commands and paths are kept only as checksums."""

from __future__ import annotations

import os
import time
import zlib

from client.hook import quick_json
from client.hook.config import client_folder
from client.hook.files import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KEPT_S = 7 * 24 * 3600
PAUSE_S = 300
NEW_TURN = "turn"


def state_folder() -> str:
    return os.path.join(client_folder(), "conversations")


class Conversation:
    """Hooks run side by side, so its record is only appended to. A home that is read-only costs only requests."""

    def __init__(self, host: str, session_id: str, agent_id: str, root: str) -> None:
        self.root = root
        self._is_named = bool(session_id)  # `lore connect` tries the hook with no id, and should leave nothing behind
        session = f"{host}-{_checksum(session_id)}"
        self._watch_file = os.path.join(state_folder(), f"{session}-{_checksum(root)}.json")
        self._record_file = os.path.join(state_folder(), f"{session}-{_checksum(agent_id)}.calls")
        self._stored_watch = _read(self._watch_file)

    @property
    def watch(self) -> dict[str, Any] | None:
        """The server's latest `tool_watch`."""
        try:
            return dict(quick_json.loads(self._stored_watch)) if self._stored_watch else None
        except (ValueError, TypeError):  # another hook is writing it
            return None

    def keep_watch(self, watch: object) -> None:
        if self._is_named and (text := quick_json.dumps(watch)) != self._stored_watch:
            _write(self._watch_file, "w", text)

    def begin_turn(self) -> None:
        """The last turn may have used up its budget of lines, so a file gets another chance."""
        if os.path.exists(self._record_file):
            self._note(NEW_TURN)

    def is_first_in_turn(self, call: str) -> bool:
        is_first = (entry := f"sent {_checksum(call)}") not in _read(self._record_file).rpartition(NEW_TURN)[2]
        if is_first:
            self._note(entry)
        return is_first

    def count_run(self, command: str, failed: bool) -> int:
        """How often it had failed since it last passed."""
        failure, success = f"failed {_checksum(command)}", f"passed {_checksum(command)}"
        failures = _read(self._record_file).rpartition(success)[2].count(failure)
        if failed or failures:
            self._note(failure if failed else success)
        return failures

    def _note(self, entry: str) -> None:
        if self._is_named:
            _write(self._record_file, "a", f"{entry}\n")


def forget_old_conversations() -> None:
    folder = state_folder()
    for name in os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else ():
        if _age_s(file := os.path.join(folder, name), default=0) > KEPT_S:
            _remove(file)


def pause(host: str) -> None:
    _write(_pause_file(host), "w", "The server did not answer in time.\n")


def resume(host: str) -> None:
    _remove(_pause_file(host))


def is_paused(host: str) -> bool:
    return abs(_age_s(_pause_file(host), default=PAUSE_S)) < PAUSE_S  # the clock may have been put back


def _pause_file(host: str) -> str:
    return os.path.join(state_folder(), f"{host}.paused")


def _age_s(file: str, default: float) -> float:
    try:
        return time.time() - os.path.getmtime(file)
    except OSError:
        return default


def _read(file: str) -> str:
    try:
        return read_bytes(file).decode(errors="replace")
    except OSError:
        return ""


def _write(file: str, mode: str, text: str) -> None:
    try:
        for folder in (client_folder(), state_folder()):
            if not os.path.isdir(folder):
                os.makedirs(folder, mode=0o700, exist_ok=True)
        with open(file, f"{mode}b") as stream:
            stream.write(text.encode(errors="replace"))
    except OSError:
        pass


def _remove(file: str) -> None:
    try:
        os.remove(file)
    except OSError:
        pass


def _checksum(text: str) -> str:
    """`hashlib` would load OpenSSL."""
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
