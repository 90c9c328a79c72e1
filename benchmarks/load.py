"""The server under load: many clients, a run of writes, an import, and a full rebuild."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from benchmarks.interfaces import PROMPTS, WRITTEN
from benchmarks.library import Filler, wait_until_indexed
from benchmarks.server import Server
from benchmarks.timing import Timing, seconds
from memories.index.spaces import cancel_change, live_spaces, spaces
from memories.index.updates import rebuild_index

CLIENTS, PROMPTS_EACH = 8, 150
WRITES = NOTES = 1000


def prompts_per_s(server: Server, filler: Filler) -> float:
    def client(prompts: list[str]) -> None:
        agent = server.agent()
        for prompt in prompts:
            agent.prompt(prompt)

    fresh = filler.fresh_prompts()
    shares = [list(islice(fresh, PROMPTS_EACH)) for _ in range(CLIENTS)]
    with ThreadPoolExecutor(CLIENTS) as pool:
        return CLIENTS * PROMPTS_EACH / seconds(lambda: list(pool.map(client, shares)))


def written_per_s(server: Server, filler: Filler) -> float:
    """One REST call after another, until the last memory can be found by meaning."""
    agent, parent = server.agent(), WRITTEN.child("run")

    def write() -> None:
        for number in range(WRITES):
            agent.create(parent.child(f"note_{number}") if number else parent, filler.draft(number, edition=-3))
        wait_until_indexed()

    took_s = seconds(write)
    server.agent().delete(parent)
    return WRITES / took_s


def import_s(server: Server, filler: Filler) -> float:
    """`lore import`, from its start until keywords find the notes."""
    parent = WRITTEN.child("notes")
    with tempfile.TemporaryDirectory() as folder:
        for number in range(NOTES):
            Path(folder, f"note_{number}.md").write_text(filler.draft(number, edition=-4).content)
        took_s = seconds(server.lore, "import", folder, "--under", str(parent))
    server.agent().delete(parent)
    return took_s


def time_prompts_in_rebuild(server: Server, filler: Filler) -> Timing:
    """A rebuild that ends early is begun again, and the last one is cancelled."""
    agent, prompts, took_ms = server.agent(), filler.fresh_prompts(), []
    for number in range(PROMPTS):
        if number % 25 == 0 and not live_spaces()[1]:
            rebuild_index()
            agent = server.agent()
        took_ms.append(seconds(agent.prompt, next(prompts)) * 1000)
        time.sleep(0.01)  # prompts that never pause would starve the rebuild, which yields to them
    if live_spaces()[1]:
        cancel_change()
    while spaces().count() > 1:
        time.sleep(0.5)
    wait_until_indexed()
    return Timing.of(took_ms)
