"""Finds the processes of a home, so that a supervisor can stop what an earlier one left running, and nothing else.

Each carries a mark in its environment, which needs no disk. `processes.json` lists them too, since a system may hide
an environment, as a container does that of another user.
"""

import json
import os
import signal
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

MARK_VARIABLE = "LORE_SUPERVISED"
POLL_S = 0.05


class Mark(NamedTuple):
    home: str
    place: int  # in the order of starting
    stop_signal: int
    stop_timeout_s: float


def identity_of(folder: Path) -> str:
    """Stays with a folder that is moved, and differs in a copy, which no file inside it would."""
    status = folder.stat()
    return f"{status.st_dev}:{status.st_ino}"


def write_record(file: Path, processes: Mapping[str, tuple[psutil.Process, Mark]]) -> None:
    rows = {name: [process.pid, process.create_time(), *mark] for name, (process, mark) in processes.items()}
    draft = file.with_suffix(".new")
    draft.write_text(json.dumps(rows))
    draft.replace(file)


def stop_leftovers(record: Path, home: str) -> None:
    ours = {process: mark for process, mark in (*_recorded(record), *_marked()) if mark.home == home}
    # A parent stops its own children, which have inherited its mark.
    for process in sorted(ours, key=lambda process: (-ours[process].place, process.create_time(), process.pid)):
        stop(process, ours[process])
    record.unlink(missing_ok=True)


def stop(process: psutil.Process, mark: Mark) -> None:
    deadline = time.monotonic() + mark.stop_timeout_s
    with suppress(psutil.NoSuchProcess):
        process.send_signal(mark.stop_signal)
        while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
            time.sleep(POLL_S)
        process.kill()
    kill_group(process.pid)


def kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def _recorded(record: Path) -> Iterator[tuple[psutil.Process, Mark]]:
    with suppress(OSError, ValueError, TypeError, AttributeError):  # a power cut may leave anything in the file
        for pid, created_at, *mark in json.loads(record.read_bytes()).values():
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                if abs(process.create_time() - created_at) < 2:  # else the number has gone to another program
                    yield process, Mark(*mark)


def _marked() -> Iterator[tuple[psutil.Process, Mark]]:
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError, KeyError, ValueError, TypeError):
            process = psutil.Process(pid)
            if os.geteuid() in (0, process.uids().real):
                yield process, Mark(*json.loads(process.environ()[MARK_VARIABLE]))
