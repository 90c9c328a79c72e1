"""Starts child processes, restarts those that die, and stops them all."""

import json
import os
import pwd
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn, Self

import psutil

from loreproject.stack import logs
from loreproject.stack.errors import StartError
from loreproject.stack.home import Home
from loreproject.stack.locks import locked
from loreproject.stack.processes import (
    MARK_VARIABLE,
    POLL_S,
    Mark,
    identity_of,
    kill_group,
    stop,
    stop_leftovers,
    write_record,
)
from loreproject.stack.reserve import keep_reserve

START_TIMEOUT_S = 300  # PostgreSQL may have a crash to recover from
MAX_RESTART_DELAY_S = 15
LOG_TIMEOUT_S = 5


@dataclass(frozen=True)
class Service:
    name: str
    command: Sequence[str | Path]
    is_ready: Callable[[], bool] = lambda: True
    before_start: Callable[[], None] = lambda: None
    stop_signal: signal.Signals = signal.SIGTERM
    stop_timeout_s: float = 5
    repeats_every_s: float = 0  # for one that is meant to end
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
    mark: Mark
    source: int
    output: int | None
    started_at: float = field(default_factory=time.monotonic)
    restart_delay_s: float = 0


class Supervisor:
    """Holds the home's lock from `__enter__`, and leaves no process behind after `__exit__`."""

    def __init__(self, home: Home, say: Callable[[str], None]) -> None:
        self._home, self._say = home, say
        self._identity = identity_of(home.root)
        self._record = home.root / "processes.json"
        self._children: dict[str, Child] = {}
        # Both ends of each log's pipe stay open here, so that either side can die and come back without loss.
        self._pipes: dict[str, tuple[int, int]] = {}

    def __enter__(self) -> Self:
        with ExitStack() as held:
            if not held.enter_context(locked(self._home.root / "up.lock", wait=False)):
                raise StartError(
                    f"The server is already running with {self._home.root}. "
                    "Stop it first, or set LORE_HOME and LORE_PORT to run a second one."
                )
            stop_leftovers(self._record, self._identity)  # of a supervisor that was killed
            self._held = held.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._held:
            for name in list(self._pipes):
                self._close_pipe(name)
            for child in reversed(self._children.values()):
                if child.process.poll() is None:
                    stop(child.process, child.mark)
                with suppress(psutil.TimeoutExpired):
                    child.process.wait(2)
            stop_leftovers(self._record, self._identity)  # such as one whose start a signal cut short

    def hold(self, resource: AbstractContextManager[None]) -> None:
        """Until every process has stopped."""
        self._held.enter_context(resource)

    def repeat(self, service: Service) -> None:
        """Run a program now, and again after each of its periods. Nothing waits for it."""
        self._spawn(service, subprocess.DEVNULL, None).restart_delay_s = service.repeats_every_s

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
        """Sleeps until a child ends, or until one that keeps dying is due again."""
        woken, waking = os.pipe()
        os.set_blocking(waking, False)
        signal.set_wakeup_fd(waking, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)  # only a signal that is handled writes to the pipe
        while True:
            ended = [child for child in self._children.values() if child.process.poll() is not None]
            waits_s = [self._restart_when_due(child) for child in ended]
            if not all([self._write_record(), keep_reserve(self._home)]):
                waits_s.append(MAX_RESTART_DELAY_S)
            if select.select([woken], [], [], min(waits_s, default=None))[0]:
                os.read(woken, 4096)

    def _restart_when_due(self, child: Child) -> float:
        """Return how soon to look again."""
        age_s = time.monotonic() - child.started_at
        if age_s < child.restart_delay_s:
            return child.restart_delay_s - age_s
        delay_s = child.service.repeats_every_s
        if not delay_s:
            cause = "The disk is full." if self._home.is_full else f"The logs are in {self._home.logs}"
            self._say(f"{child.service.name} stopped; starting it again. {cause}")
            kill_group(child.process.pid)
            if age_s < 2 * MAX_RESTART_DELAY_S:  # it keeps dying
                delay_s = min(2 * child.restart_delay_s + 0.5, MAX_RESTART_DELAY_S)
        child.started_at = time.monotonic()
        with suppress(OSError):  # such as a lack of memory, which may pass
            child = self._spawn(child.service, child.source, child.output)
        child.restart_delay_s = delay_s
        return delay_s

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
        place = [*self._children, service.name].index(service.name)
        mark = Mark(self._identity, place, service.stop_signal, service.stop_timeout_s)
        service.before_start()
        process = psutil.Popen(
            service.command,
            cwd="/",
            env=service.environment_in(self._home) | {MARK_VARIABLE: json.dumps(mark)},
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
        self._children[service.name] = child = Child(service, process, mark, source, output)
        self._write_record()
        return child

    def _write_record(self) -> bool:
        try:
            write_record(self._record, {name: (child.process, child.mark) for name, child in self._children.items()})
        except OSError:
            return False
        return True

    def _log(self, service: Service) -> Path:
        return self._home.logs / f"{service.name}.log"

    def _failure(self, service: Service) -> StartError:
        self._end_log(service)
        if self._home.is_full:
            return StartError(f"{service.name} did not start. The disk of {self._home.root} is full; free some space.")
        self._log(service).touch()
        last_lines = self._log(service).read_text(errors="replace").splitlines()[-12:]
        return StartError("\n  ".join([f"{service.name} did not start. The end of {self._log(service)}:", *last_lines]))


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def _writer_name(service: Service) -> str:
    return f"The writer of {service.name}.log"
