"""One table of every timing, with a column for each size of library."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks import beside, console, interfaces, load
from benchmarks.hook import time_hook
from benchmarks.library import Filler, grow_to, refresh_findings
from benchmarks.log import fill_log, log_is_full
from benchmarks.server import Server
from benchmarks.timing import seconds

SETTLE_S = 10
REST_S = 35  # in which the worker lets go of what it no longer needs


@dataclass(frozen=True)
class Run:
    data: Path
    sizes: Sequence[int]
    parts: Collection[str]
    other: Server | None = None
    repository: Path | None = None


def measure_speed(run: Run) -> None:
    filler, sizes = Filler.from_folder(run.data), run.sizes
    table: dict[str, list[str]] = defaultdict(list)
    with Server() as server:
        for size in sizes:
            grow_to(size, filler)
            for name, figure in _figures(server, filler, size, run):
                click.echo(f"{size:,}: {name}: {figure}", err=True)
                table[name].append(str(figure))
    header = ["p50 / p95 in ms, unless it says otherwise", *(f"{size:,}" for size in sizes)]
    for row in (header, ["---"] * len(header), *([name, *figures] for name, figures in table.items())):
        click.echo(f"| {' | '.join(row)} |")


def _figures(server: Server, filler: Filler, size: int, run: Run) -> Iterator[tuple[str, object]]:
    parts = run.parts
    if "console" in parts or not log_is_full():
        fill_log(filler)
    if "start" in parts:
        yield "Findings, s", f"{seconds(refresh_findings):.1f}"
        server.stop()
        yield "Warm `lore up` until the first recall, s", f"{seconds(server.start):.1f}"
        time.sleep(SETTLE_S)
        yield "Memory after the start, MB", f"{sum(server.memory_mb().values()):,.0f}"
    with run.other or nullcontext() as other:
        if other:
            beside.fill(other, run.data, size)
            other.wait_until_quiet()
        server.wait_until_quiet()
        if "prompts" in parts:
            yield from interfaces.time_prompts(server, filler, other)
        if "throughput" in parts:
            yield from load.throughput(server, filler, other)
    if "hook" in parts:
        yield from time_hook(server, filler)
    if "console" in parts:
        yield from console.time_pages(server, filler)
    if "api" in parts:
        yield from interfaces.time_api(server, filler)
    if "docs" in parts and run.repository:
        yield from interfaces.time_prompts_with_docs(server, filler, run.repository)
    if "writes" in parts:
        yield "Memories written and indexed a second", f"{load.written_per_s(server, filler):.0f}"
        yield f"Import of {load.NOTES:,} notes, s", f"{load.import_s(server, filler):.1f}"
        yield "Prompt during a full rebuild", load.time_prompts_in_rebuild(server, filler)
    if "rest" in parts:
        time.sleep(REST_S)
        yield "Memory at rest after all of that, MB", f"{sum(server.memory_mb().values()):,.0f}"
