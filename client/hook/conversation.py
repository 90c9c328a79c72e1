"""What the hook remembers from one run to the next. Commands and paths are kept only as checksums."""

import json
import time
import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from client.hook.config import client_folder

KEPT_S = 7 * 24 * 3600
PAUSE_S = 300
NEW_TURN = "turn"


def state_folder() -> Path:
    return client_folder() / "conversations"


class Conversation:
    """Hooks run side by side, so its record is only appended to. A home that is read-only costs only requests."""

    def __init__(self, host: str, session_id: str, agent_id: str, root: Path) -> None:
        self.root = root
        self._is_named = bool(session_id)  # `lore connect` tries the hook with no id, and should leave nothing behind
        session = f"{host}-{_checksum(session_id)}"
        self._watch_file = state_folder() / f"{session}-{_checksum(str(root))}.json"
        self._record_file = state_folder() / f"{session}-{_checksum(agent_id)}.calls"

    @cached_property
    def watch(self) -> dict[str, Any] | None:
        """The server's latest `tool_watch`."""
        try:
            return dict(json.loads(self._watch_file.read_bytes()))
        except (OSError, ValueError, TypeError):  # or another hook is writing it
            return None

    def keep_watch(self, watch: object) -> None:
        if self._is_named:
            _write(self._watch_file, "w", json.dumps(watch))

    def begin_turn(self) -> None:
        """The last turn may have used up its budget of lines, so a file gets another chance."""
        if self._record_file.exists():
            self._note(NEW_TURN)

    def is_first_in_turn(self, call: str) -> bool:
        is_first = (entry := f"sent {_checksum(call)}") not in self._record.rpartition(NEW_TURN)[2]
        if is_first:
            self._note(entry)
        return is_first

    def count_run(self, command: str, failed: bool) -> int:
        """How often it had failed since it last passed."""
        failure, success = f"failed {_checksum(command)}", f"passed {_checksum(command)}"
        failures = self._record.rpartition(success)[2].count(failure)
        if failed or failures:
            self._note(failure if failed else success)
        return failures

    @cached_property
    def _record(self) -> str:
        try:
            return self._record_file.read_text("ascii", "replace")
        except OSError:
            return ""

    def _note(self, entry: str) -> None:
        if self._is_named:
            _write(self._record_file, "a", f"{entry}\n")


def forget_old_conversations() -> None:
    for file in state_folder().glob("*"):
        with suppress(OSError):
            if _age_s(file) > KEPT_S:
                file.unlink()


def pause(host: str) -> None:
    _write(_pause_file(host), "w", "The server did not answer in time.\n")


def resume(host: str) -> None:
    with suppress(OSError):
        _pause_file(host).unlink()


def is_paused(host: str) -> bool:
    try:
        return abs(_age_s(_pause_file(host))) < PAUSE_S  # the clock may have been put back
    except OSError:
        return False


def _pause_file(host: str) -> Path:
    return state_folder() / f"{host}.paused"


def _age_s(file: Path) -> float:
    return time.time() - file.stat().st_mtime


def _write(file: Path, mode: str, text: str) -> None:
    with suppress(OSError):
        client_folder().mkdir(mode=0o700, exist_ok=True)
        state_folder().mkdir(mode=0o700, exist_ok=True)
        with file.open(mode) as stream:
            stream.write(text)


def _checksum(text: str) -> str:
    """`hashlib` would load OpenSSL."""
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
