"""The server under load: many clients, a run of writes, an import, and a full rebuild."""

import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.agent import PROJECT
from benchmarks.interfaces import PROMPTS, WRITTEN, Sender, conversation
from benchmarks.library import Filler, wait_until_indexed
from benchmarks.server import Server
from benchmarks.timing import Timing, seconds
from memories.index.spaces import cancel_change, live_spaces, spaces
from memories.index.updates import rebuild_index

CLIENTS, PROMPTS_EACH, ROUNDS = 8, 40, 4
WRITES = NOTES = 1000


def throughput(server: Server, filler: Filler, other: Server | None = None) -> Iterator[tuple[str, str]]:
    """The servers take turns. Processor time is of all their processes, PostgreSQL's included."""
    servers, prompts = {"": server} | ({"Beside: ": other} if other else {}), filler.fresh_prompts()
    for kind, from_hook in (("Prompts", False), ("Prompts from hooks", True)):
        rounds: dict[str, list[tuple[float, float]]] = {name: [] for name in servers}
        for _ in range(1 + ROUNDS):
            for name, each in servers.items():
                rounds[name].append(_round(each, prompts, from_hook))
        per_s = {}
        for name, (_warm_up, *timed) in rounds.items():
            per_s[name], processor_ms = map(median, zip(*timed, strict=True))
            yield f"{name}{kind} a second, {CLIENTS} clients", f"{per_s[name]:.0f}"
            yield f"{name}{kind}, processor ms each", f"{processor_ms:.1f}"
        if other:
            yield f"{kind} a second, times those beside", f"{per_s[''] / per_s['Beside: ']:.2f}"


def _round(server: Server, prompts: Iterator[str], from_hook: bool) -> tuple[float, float]:
    def client(send: Sender, share: list[str]) -> None:
        for prompt in share:
            send(prompt)

    agents = [server.agent() for _ in range(CLIENTS)]
    senders = [conversation(agent, PROJECT) if from_hook else agent.prompt for agent in agents]
    shares = [list(islice(prompts, PROMPTS_EACH)) for _ in agents]
    with ThreadPoolExecutor(CLIENTS) as pool:
        before_s, count = server.processor_s(), CLIENTS * PROMPTS_EACH
        took_s = seconds(lambda: list(pool.map(client, senders, shares)))
        return count / took_s, (server.processor_s() - before_s) * 1000 / count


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
