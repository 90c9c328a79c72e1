"""The memory of each process, at rest after a spell of every kind of use."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice, product
from pathlib import Path

import click
import psutil

from benchmarks import console, load
from benchmarks.interfaces import WRITTEN
from benchmarks.library import Filler, grow_to, wait_until_indexed
from benchmarks.server import Server
from common.jobs import JOBS
from loreproject.tasks import RELEASE_AFTER_S

PROMPTS_EACH, WRITES_EACH = 40, 4
QUIET_SHARE = 0.03  # of a processor
ROLES = {
    "loreproject.serving": "Web server",
    "worker": "Worker",
    "upkeep.findings.apart": "Worker",
    "up": "Supervisor",
}  # by a word of the command


def measure_memory(data: Path, size: int) -> None:
    filler = Filler.from_folder(data)
    with Server() as server:
        grow_to(size, filler, at_least=True)
        columns = {"Before use": _by_role(server)}
        with ThreadPoolExecutor(load.CLIENTS) as pool:
            list(pool.map(lambda number: _work_as_agent(server, filler, number), range(load.CLIENTS)))
        console.visit_pages(server, filler)
        server.agent().call("GET", "/backup", action="export")
        wait_until_indexed()
        for number, write in product(range(load.CLIENTS), range(WRITES_EACH)):
            server.agent().delete(WRITTEN.child(f"agent_{number}_{write}"))
        columns["Just after use"] = _by_role(server)
        time.sleep(max(delay_s for cues in JOBS.values() for delay_s in cues.values()))  # until the last job begins
        wait_for_quiet(server)
        time.sleep(RELEASE_AFTER_S + 5)
        columns["At rest"] = resting = _by_role(server)
    click.echo(f"| PSS in MB | {' | '.join(columns)} | Processes at rest |\n|{'---|' * (len(columns) + 2)}")
    for role, sizes in resting.items():
        figures = (f"{sum(column[role]):,.0f}" for column in columns.values())
        click.echo(f"| {role} | {' | '.join(figures)} | {len(sizes)} |")
    totals = (f"{sum(map(sum, column.values())):,.0f}" for column in columns.values())
    click.echo(f"| All | {' | '.join(totals)} | {sum(map(len, resting.values()))} |")


def _work_as_agent(server: Server, filler: Filler, number: int) -> None:
    agent, prompts = server.agent(), filler.fresh_prompts()
    agent.start_session()
    for prompt in islice(prompts, PROMPTS_EACH):
        agent.prompt(prompt)
    agent.prompt(" ".join(islice(prompts, 300)))
    for write in range(WRITES_EACH):
        uri = WRITTEN.child(f"agent_{number}_{write}")
        agent.tool("lore_search", query=next(prompts))
        agent.create(uri, filler.draft(number * WRITES_EACH + write, edition=-1))
        agent.tool("lore_get_node", uri=str(uri))
        agent.tool("lore_update_node", uri=str(uri), content=" ".join(islice(prompts, 40)))


def _by_role(server: Server) -> dict[str, list[float]]:
    sizes: dict[str, list[float]] = defaultdict(list)
    for process in server.processes():
        with suppress(psutil.NoSuchProcess):
            size = process.memory_full_info().pss / 1e6
            sizes[role_of(process)].append(size)
    return sizes


def role_of(process: psutil.Process) -> str:
    if stored := {"postgres": "PostgreSQL", "redis-server": "Redis"}.get(process.name()):
        return stored
    return next((ROLES[word] for word in process.cmdline() if word in ROLES), "Log writers")


def wait_for_quiet(server: Server) -> None:
    while True:
        used_s = server.processor_s()
        time.sleep(1)
        if server.processor_s() - used_s < QUIET_SHARE:
            return
