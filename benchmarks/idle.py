"""What a server costs while nobody uses it, by process. Linux only."""

import time
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

import click
import psutil

from benchmarks.library import wait_until_indexed
from benchmarks.server import Server
from common.db.locks import Lock, wait_for_lock
from upkeep.findings.survey import last_survey, run_survey

ROLES = {"celery": "worker", "logs.py": "log writers", "loreproject up": "supervisor"}

Spent = Counter[tuple[str, str]]  # by role and measure


def measure_idle(servers: Mapping[str, Server], settle_s: int, seconds: int) -> None:
    with ExitStack() as running:
        for server in servers.values():
            running.enter_context(server)
        _finish_upkeep()
        time.sleep(settle_s)  # the jobs that follow a start or a write come within two minutes
        before = [_spent(server) for server in servers.values()]
        time.sleep(seconds)
        spent = [_spent(server) - earlier for server, earlier in zip(servers.values(), before, strict=True)]

    def row(name: str, roles: list[str]) -> list[str]:
        sums = [[sum(each[role, measure] for role in roles) / seconds for measure in ("ns", "wakes")] for each in spent]
        return [name, *(f"{ns / 1e7:.3f} ({wakes:.1f})" for ns, wakes in sums)]

    roles = sorted({role for each in spent for role, _measure in each})
    header = [f"% of a core (wake-ups a second), over {seconds} s", *servers]
    for cells in (header, ["---"] * len(header), *(row(role, [role]) for role in roles), row("all", roles)):
        click.echo(f"| {' | '.join(cells)} |")


def _finish_upkeep() -> None:
    """What our start has made due is work, and on a busy machine it would last into the measurement."""
    wait_until_indexed()
    with wait_for_lock(Lock.FINDINGS):
        run_survey(last_survey())


def _spent(server: Server) -> Spent:
    spent: Spent = Counter()
    for process in server.processes():
        with suppress(psutil.NoSuchProcess, OSError):
            role, times = _role(process), process.cpu_times()
            # The id that clock_getcpuclockid gives. Unlike ticks, it counts nanoseconds, with threads that have ended.
            spent[role, "ns"] += time.clock_gettime_ns(~process.pid << 3 | 2)
            spent[role, "ns"] += round((times.children_user + times.children_system) * 1e9)  # autovacuum's
            for thread in Path(f"/proc/{process.pid}/task").iterdir():
                spent[role, "wakes"] += int((thread / "schedstat").read_text().split()[2])
    return spent


def _role(process: psutil.Process) -> str:
    if process.name() in ("postgres", "redis-server"):
        return process.name()
    command = " ".join(process.cmdline())
    return next((role for mark, role in ROLES.items() if mark in command), "web")
