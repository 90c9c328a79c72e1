"""Copies standard input to a log that rotates. One runs for each service, so it imports next to nothing.

It is a process of its own so that a service can still write when the supervisor is killed. Copying and truncating a
file that the service holds would need no process, but loses what is written between the two.
"""

# ruff: noqa: PTH105, PTH110, PTH123, PTH202
import io
import os
import signal
import sys

MAX_FILE_BYTES = 5 * 1024**2
OLD_FILES = 3
MAX_LINE_BYTES = 64 * 1024


def copy_to_log(source: io.BufferedIOBase, file: str, max_bytes: int = MAX_FILE_BYTES) -> None:
    """Until the source ends. On a full disk it drops lines, so the service is never held up."""
    while line := source.readline(MAX_LINE_BYTES):
        try:
            if os.path.exists(file) and os.path.getsize(file) + len(line) > max_bytes:
                _rotate(file)
            with open(file, "ab") as log:
                log.write(line)
        except OSError:
            pass


def _rotate(file: str) -> None:
    names = [file, *(f"{file}.{number + 1}" for number in range(OLD_FILES))]
    for place in reversed(range(OLD_FILES)):
        if os.path.exists(names[place]):
            os.replace(names[place], names[place + 1])


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # it ends after the service's last words
    with open(0, "rb") as standard_input:
        copy_to_log(standard_input, sys.argv[1])
