"""Copies standard input to a log that rotates. Run as a script, it imports only the standard library.

It is a process of its own so that a service can still write when the supervisor is killed. Copying and truncating a
file that the service holds would need no process, but loses what is written between the two.
"""

import logging
import signal
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import IO

MAX_FILE_BYTES = 5 * 1024**2
OLD_FILES = 3
MAX_LINE_BYTES = 64 * 1024
BYTE_FOR_BYTE = "latin-1"


def copy_to_log(source: IO[bytes], file: Path, max_bytes: int = MAX_FILE_BYTES) -> None:
    """Until the source ends. On a full disk the handler drops lines, so the service is never held up."""
    handler = RotatingFileHandler(file, maxBytes=max_bytes, backupCount=OLD_FILES, encoding=BYTE_FOR_BYTE)
    handler.terminator = ""
    while line := source.readline(MAX_LINE_BYTES):
        handler.emit(logging.makeLogRecord({"msg": line.decode(BYTE_FOR_BYTE)}))
    handler.close()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # it ends after the service's last words
    copy_to_log(sys.stdin.buffer, Path(sys.argv[1]))
