"""Starts child processes, restarts those that die, and stops them all."""

import json
import os
import pwd
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn, Self

import psutil
from filelock import FileLock, Timeout

from loreproject.stack import logs
from loreproject.stack.errors import StartError
from loreproject.stack.home import Home

POLL_S = 0.05
START_TIMEOUT_S = 300  # PostgreSQL may have a crash to recover from
MAX_RESTART_DELAY_S = 15
LOG_TIMEOUT_S = 5


@dataclass(frozen=True)
class Service:
    name: str
    command: Sequence[str | Path]
    is_ready: Callable[[], bool] = lambda: True
    stop_signal: signal.Signals = signal.SIGTERM
    stop_timeout_s: float = 5
    account: pwd.struct_passwd | None = None
    # Linux shares the processor out by session first, so `nice` counts only among those that stay in ours.
    in_own_session: bool = True
    environment: Mapping[str, str] = field(default_factory=dict)

    def environment_in(self, home: Home) -> dict[str, str]:
        return {**os.environ, "LORE_HOME": str(home.root), "LORE_CACHE": str(home.cache), **self.environment}


@dataclass
class Child:
    service: Service
    process: psutil.Popen
    source: int
    output: int | None
    started_at: float = field(default_factory=time.monotonic)
    restart_delay_s: float = 0


class Supervisor:
    """Holds the home's lock from `__enter__`, and leaves no process behind after `__exit__`."""

    def __init__(self, home: Home, say: Callable[[str], None]) -> None:
        self._home, self._say = home, say
        self._lock = FileLock(home.root / "up.lock", timeout=0)
        self._record = home.root / "processes.json"
        self._children: dict[str, Child] = {}
        # Both ends of each log's pipe stay open here, so that either side can die and come back without loss.
        self._pipes: dict[str, tuple[int, int]] = {}

    def __enter__(self) -> Self:
        try:
            self._lock.acquire()
        except Timeout:
            raise StartError(
                f"The server is already running with {self._home.root}. "
                "Stop it first, or set LORE_HOME and LORE_PORT to run a second one."
            ) from None
        self._stop_recorded()  # what a supervisor that was killed left running
        return self

    def __exit__(self, *_: object) -> None:
        for name in list(self._pipes):
            self._close_pipe(name)
        self._stop_recorded()
        self._lock.release()

    def start(self, service: Service) -> None:
        """Start a service and wait until it answers."""
        child = self._spawn_logged(service)
        while not service.is_ready():
            if child.process.poll() is not None or time.monotonic() - child.started_at > START_TIMEOUT_S:
                raise self._failure(service)
            time.sleep(POLL_S)

    def run(self, service: Service, *, on_terminal: bool = False) -> None:
        """Run a program to its end."""
        child = self._spawn(service, subprocess.DEVNULL, None) if on_terminal else self._spawn_logged(service)
        failed = child.process.wait()
        del self._children[service.name]
        if failed:
            raise StartError(f"{service.name} failed; the cause is above.") if on_terminal else self._failure(service)
        if not on_terminal:
            self._end_log(service)

    def watch(self) -> NoReturn:
        while True:
            time.sleep(4 * POLL_S)
            for child in list(self._children.values()):
                age_s = time.monotonic() - child.started_at
                if child.process.poll() is not None and age_s >= child.restart_delay_s:
                    self._restart(child, age_s)

    def _restart(self, child: Child, age_s: float) -> None:
        self._say(f"{child.service.name} stopped; starting it again. The logs are in {self._home.logs}")
        _kill_group(child.process.pid)
        keeps_dying = age_s < 2 * MAX_RESTART_DELAY_S
        delay_s = min(2 * child.restart_delay_s + 0.5, MAX_RESTART_DELAY_S) if keeps_dying else 0
        self._spawn(child.service, child.source, child.output).restart_delay_s = delay_s

    def _spawn_logged(self, service: Service) -> Child:
        """The log's writer starts first, and so is stopped after the service."""
        self._pipes[service.name] = reading, writing = os.pipe()
        writer = Service(_writer_name(service), [sys.executable, "-I", "-S", logs.__file__, self._log(service)])
        self._spawn(writer, reading, subprocess.DEVNULL)
        return self._spawn(service, subprocess.DEVNULL, writing)

    def _close_pipe(self, name: str) -> None:
        for end in self._pipes.pop(name):
            os.close(end)

    def _end_log(self, service: Service) -> None:
        """Wait until all that a service which has ended wrote is in the file."""
        self._close_pipe(service.name)
        with suppress(psutil.TimeoutExpired):
            self._children[_writer_name(service)].process.wait(LOG_TIMEOUT_S)
            del self._children[_writer_name(service)]

    def _spawn(self, service: Service, source: int, output: int | None) -> Child:
        account = service.account
        process = psutil.Popen(
            service.command,
            cwd="/",
            env=service.environment_in(self._home),
            stdin=source,
            stdout=output,
            stderr=output,
            # Either way it leads a group, so Ctrl-C reaches the supervisor alone, which stops the database last.
            start_new_session=service.in_own_session,
            process_group=None if service.in_own_session else 0,
            user=account and account.pw_uid,
            group=account and account.pw_gid,
            extra_groups=account and [],
        )
        self._children[service.name] = child = Child(service, process, source, output)
        self._write_record()
        return child

    def _write_record(self) -> None:
        rows = {
            name: [
                child.process.pid,
                child.process.create_time(),
                child.service.stop_signal,
                child.service.stop_timeout_s,
            ]
            for name, child in self._children.items()
        }
        draft = self._record.with_suffix(".new")
        draft.write_text(json.dumps(rows))
        draft.replace(self._record)

    def _stop_recorded(self) -> None:
        if not self._record.exists():
            return
        for pid, created_at, stop_signal, timeout_s in reversed(json.loads(self._record.read_text()).values()):
            with suppress(psutil.NoSuchProcess):
                process = psutil.Process(pid)
                if abs(process.create_time() - created_at) < 2:  # else the number has gone to another program
                    _stop(process, stop_signal, timeout_s)
        self._record.unlink()

    def _log(self, service: Service) -> Path:
        return self._home.logs / f"{service.name}.log"

    def _failure(self, service: Service) -> StartError:
        self._end_log(service)
        last_lines = self._log(service).read_text(errors="replace").splitlines()[-12:]
        return StartError("\n  ".join([f"{service.name} did not start. The end of {self._log(service)}:", *last_lines]))


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def _writer_name(service: Service) -> str:
    return f"The writer of {service.name}.log"


def _stop(process: psutil.Process, stop_signal: int, timeout_s: float) -> None:
    deadline = time.monotonic() + timeout_s
    with suppress(psutil.NoSuchProcess):
        process.send_signal(stop_signal)
        while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
            time.sleep(POLL_S)
    _kill_group(process.pid)
    with suppress(psutil.TimeoutExpired):
        process.wait(2)


def _kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
