"""Agents that prompt, open, search and write for a long time, in a library that stays the same size."""

import random
import time
import uuid
from collections import deque
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path
from threading import Event

import click

from benchmarks.interfaces import WRITTEN
from benchmarks.library import Filler, grow_to
from benchmarks.server import Server
from benchmarks.timing import Timing, seconds
from common.db.sql import fetch
from memories.uris import Uri

AGENTS, PAUSE_S = 8, 1.0
PROMPTS_A_SESSION, OWN_MEMORIES = 50, 10
SAMPLES = 12
CONNECTIONS = "select count(*) from pg_stat_activity where backend_type = 'client backend'"


class Soak:
    def __init__(self, server: Server, filler: Filler) -> None:
        self._server, self._filler = server, filler
        self.over = Event()
        self.prompt_ms: list[float] = []
        self.written: list[Uri] = []

    def act(self, seed: int) -> None:
        agent, rng, session_id = self._server.agent(), random.Random(seed), ""
        own: deque[Uri] = deque()
        while not self.over.wait(rng.uniform(0, 2 * PAUSE_S)):
            if not session_id or rng.random() < 1 / PROMPTS_A_SESSION:
                agent.start_session(session_id := uuid.uuid4().hex)
            prompt = " ".join(rng.sample(self._filler.prompts, rng.choices([1, 3, 100], [90, 9, 1])[0]))
            self.prompt_ms.append(seconds(agent.prompt, prompt, session_id) * 1000)
            draft, chance = self._filler.draft(rng.getrandbits(32)), rng.random()
            if chance < 0.1:
                own.append(WRITTEN.child(f"n{uuid.uuid4().hex}"))
                agent.create(own[-1], draft)
                self.written.append(own[-1])
                if len(own) > OWN_MEMORIES:
                    agent.delete(own[0])
                    self.written.append(own.popleft())
            elif chance < 0.2 and own:
                self.written.append(uri := rng.choice(own))
                agent.tool("lore_get_node", uri=str(uri))
                agent.tool("lore_update_node", uri=str(uri), content=draft.content)
            elif chance < 0.3:
                agent.tool("lore_search", query=prompt)
        for uri in own:
            self._server.agent().delete(uri)


def run_soak(data: Path, size: int, minutes: int) -> None:
    """The first reply that is an error or a timeout notice ends it, with that reply."""
    filler = Filler.from_folder(data)
    with Server() as server, ThreadPoolExecutor(AGENTS) as pool:
        grow_to(size, filler)
        soak, started = Soak(server, filler), time.monotonic()
        agents = [pool.submit(soak.act, seed) for seed in range(AGENTS)]
        click.echo("| Minute | Prompts | Writes | p50 / p95 ms | PostgreSQL MB | The rest MB | Connections |")
        try:
            for _ in range(SAMPLES):
                if wait(agents, minutes * 60 / SAMPLES, FIRST_EXCEPTION).done:
                    break
                took_ms, soak.prompt_ms, written, soak.written = soak.prompt_ms, [], soak.written, []
                row = [round((time.monotonic() - started) / 60), len(took_ms), len(written), Timing.of(took_ms)]
                row += [*map(round, server.memory_mb().values()), fetch(CONNECTIONS)[0][0]]
                click.echo(f"| {' | '.join(map(str, row))} |")
        finally:
            soak.over.set()
        for agent in agents:
            agent.result()
    click.echo("No error.")
