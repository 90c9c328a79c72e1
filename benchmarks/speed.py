"""One table of every timing, with a column for each size of library."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from benchmarks import console, interfaces, load
from benchmarks.library import Filler, grow_to, refresh_findings
from benchmarks.log import fill_log
from benchmarks.server import Server
from benchmarks.timing import seconds

SETTLE_S = 10
REST_S = 35  # in which the worker lets go of what it no longer needs


def measure_speed(data: Path, sizes: Sequence[int]) -> None:
    filler = Filler.from_folder(data)
    table: dict[str, list[str]] = defaultdict(list)
    with Server() as server:
        for size in sizes:
            grow_to(size, filler)
            for name, figure in _figures(server, filler):
                click.echo(f"{size:,}: {name}: {figure}", err=True)
                table[name].append(str(figure))
    header = ["p50 / p95 in ms, unless it says otherwise", *(f"{size:,}" for size in sizes)]
    for row in (header, ["---"] * len(header), *([name, *figures] for name, figures in table.items())):
        click.echo(f"| {' | '.join(row)} |")


def _figures(server: Server, filler: Filler) -> Iterator[tuple[str, object]]:
    fill_log(filler)
    yield "Findings, s", f"{seconds(refresh_findings):.1f}"
    server.stop()
    yield "Warm `lore up` until the first recall, s", f"{seconds(server.start):.1f}"
    time.sleep(SETTLE_S)
    yield "Memory after the start, MB", f"{sum(server.memory_mb().values()):,.0f}"
    yield from interfaces.time_prompts(server, filler)
    yield f"Prompts a second, {load.CLIENTS} clients", f"{load.prompts_per_s(server, filler):.0f}"
    yield from interfaces.time_hook(server, filler)
    yield from console.time_pages(server, filler)
    yield from interfaces.time_api(server, filler)
    yield "Memories written and indexed a second", f"{load.written_per_s(server, filler):.0f}"
    yield f"Import of {load.NOTES:,} notes, s", f"{load.import_s(server, filler):.1f}"
    yield "Prompt during a full rebuild", load.time_prompts_in_rebuild(server, filler)
    time.sleep(REST_S)
    yield "Memory at rest after all of that, MB", f"{sum(server.memory_mb().values()):,.0f}"
