"""A program in a terminal, for what it does only when someone types."""

import os
import pty
import signal
import subprocess
import termios
import threading
import time
from contextlib import suppress
from pathlib import Path

from tests.support.stack import eventually


class Terminal:
    def __init__(self, command: list[str], folder: Path, environment: dict[str, str]) -> None:
        self._keyboard, tty = pty.openpty()
        termios.tcsetwinsize(tty, (50, 160))
        self._process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=tty, stdout=tty, stderr=tty, start_new_session=True
        )
        os.close(tty)
        self.screen = ""
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._keyboard)

    def wait_for(self, text: str) -> None:
        """If it never shows, the check that follows fails."""
        with suppress(AssertionError):
            eventually(lambda: text in self.screen, 60)
        time.sleep(2)  # for the program to take keys again

    def enter(self, line: str, until: str) -> None:
        self.screen = ""
        os.write(self._keyboard, line.encode())
        self.wait_for(line)  # an Enter that is read together with the line counts as part of a paste
        self.screen = ""
        os.write(self._keyboard, b"\r")
        self.wait_for(until)

    def _watch(self) -> None:
        with suppress(OSError):  # the program has ended
            while data := os.read(self._keyboard, 65536):
                self.screen += data.decode(errors="replace")
