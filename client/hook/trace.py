"""The latest failures of the hook, kept for `lore doctor`."""

import json
import time
from contextlib import suppress
from pathlib import Path

from client.hook.config import client_folder
from common.records import Record

MAX_TRACE_BYTES = 32 * 1024
MAX_REASON_CHARS = 500


class Failure(Record):
    at: int  # seconds since the epoch
    host: str
    event: str
    reason: str


def trace_file() -> Path:
    return Path(client_folder(), "hook-failures.jsonl")


def record_failure(host: str, event: str, reason: str) -> None:
    failure = Failure(int(time.time()), host, event, reason[:MAX_REASON_CHARS])
    file = trace_file()
    file.parent.mkdir(mode=0o700, exist_ok=True)
    with file.open("a") as trace:  # appending is safe beside the hooks of other agents
        trace.write(json.dumps(failure._asdict()) + "\n")
    if file.stat().st_size > MAX_TRACE_BYTES:
        file.write_bytes(file.read_bytes()[-MAX_TRACE_BYTES // 2 :].partition(b"\n")[2])


def recent_failures(within_s: int) -> list[Failure]:
    """Oldest first."""
    file, since = trace_file(), time.time() - within_s
    failures = []
    for line in file.read_bytes().splitlines() if file.is_file() else ():
        with suppress(ValueError, TypeError):  # a full disk leaves half a line
            if (failure := Failure(**json.loads(line))).at >= since:
                failures.append(failure)
    return failures
