"""A real `lore up` in the benchmark's home."""

import math
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil
from django.db import connection

from benchmarks.agent import Agent

START_TIMEOUT_S = 900  # the first start downloads
QUIET_S, QUIET_SHARE = 5, 0.05  # of a core


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
        return port


def wait_until_up(process: subprocess.Popen[bytes], is_up: Callable[[], object]) -> None:
    deadline = time.monotonic() + START_TIMEOUT_S
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionError):
            if is_up():
                return
        time.sleep(0.02)
    raise SystemExit(f"It did not start: {process.args!r}")


class Server:
    def __init__(self, checkout: Path | None = None, **environment: str) -> None:
        self.checkout = checkout  # of another commit, to run instead of this one
        self.port, self.token = free_port(), secrets.token_hex()
        self.environment = os.environ | {"LORE_PORT": str(self.port), "API_TOKEN": self.token} | environment

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def agent(self) -> Agent:
        return Agent(self.port, self.token)

    def start(self) -> None:
        """Returns when a recall by meaning has been answered."""
        command = [sys.executable, "-m", "loreproject", "up"]
        self._process = subprocess.Popen(command, cwd=self.checkout, env=self.environment, stdout=subprocess.DEVNULL)
        wait_until_up(self._process, self._recalls)

    def stop(self) -> None:
        connection.close()
        self._process.terminate()
        self._process.wait()

    def lore(self, *arguments: str) -> None:
        command = [sys.executable, "-m", "loreproject", *arguments]
        subprocess.run(command, env=self.environment, stdout=subprocess.DEVNULL, check=True)

    def processes(self) -> list[psutil.Process]:
        supervisor = psutil.Process(self._process.pid)
        return [supervisor, *supervisor.children(recursive=True)]

    def memory_mb(self) -> dict[str, float]:
        """Proportional set size, so that a page that processes share counts once."""
        supervisor, sizes = psutil.Process(self._process.pid), {"postgres": 0.0, "others": 0.0}
        for process in (supervisor, *supervisor.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                sizes["postgres" if process.name() == "postgres" else "others"] += process.memory_full_info().pss / 1e6
        return sizes

    def processor_s(self) -> float:
        """Of all its processes so far, with those that have ended."""
        supervisor, total = psutil.Process(self._process.pid), 0.0
        for process in (supervisor, *supervisor.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
        return total

    def wait_until_quiet(self) -> None:
        """After a start or a fill the worker surveys the library, which would count as the cost of prompts."""
        deadline, before_s = time.monotonic() + START_TIMEOUT_S, -math.inf
        while (spent_s := self.processor_s()) - before_s > QUIET_SHARE * QUIET_S:
            if time.monotonic() > deadline:
                raise SystemExit("The server stays busy with no requests. See its worker's log.")
            before_s = spent_s
            time.sleep(QUIET_S)

    def _recalls(self) -> bool:
        agent = self.agent()
        return bool(agent.call("GET", "/health")["recall"] == "full" and agent.prompt("Is the server up?"))
