"""Agents that prompt, call tools, search and write for a long time, while a repository is synced again and again."""

import random
import tempfile
import time
import uuid
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from pathlib import Path
from threading import Event

import click

from benchmarks.agent import PROJECT
from benchmarks.following import followed_project, following
from benchmarks.interfaces import WRITTEN, failure
from benchmarks.library import Filler, grow_to
from benchmarks.repository import FILES, ChangingRepository
from benchmarks.server import Server
from benchmarks.timing import Timing, seconds
from common.db.sql import fetch
from common.tool_calls import COMMAND, EDIT, READ, ToolCall
from memories.uris import Uri

AGENTS, PAUSE_S, SYNC_PAUSE_S, MAX_CALLS_A_TURN = 8, 1.0, 15, 3
PROMPTS_A_SESSION, OWN_MEMORIES = 50, 10
SAMPLES = 12
CONNECTIONS = "select count(*) from pg_stat_activity where backend_type = 'client backend'"


class Soak:
    def __init__(self, server: Server, filler: Filler) -> None:
        self._server, self._filler = server, filler
        self.over = Event()
        self.prompt_ms: list[float] = []
        self.written: list[Uri] = []
        self.calls: list[ToolCall] = []
        self.syncs = 0

    def keep_syncing(self, repository: ChangingRepository, sync: Callable[[], None]) -> None:
        while not self.over.wait(SYNC_PAUSE_S):
            repository.change()
            sync()
            self.syncs += 1

    def act(self, seed: int, project: str) -> None:
        agent, rng, session_id = self._server.agent(), random.Random(seed), ""
        own: deque[Uri] = deque()
        while not self.over.wait(rng.uniform(0, 2 * PAUSE_S)):
            if not session_id or rng.random() < 1 / PROMPTS_A_SESSION:
                agent.start_session(session_id := uuid.uuid4().hex, project)
            prompt = " ".join(rng.sample(self._filler.prompts, rng.choices([1, 3, 100], [90, 9, 1])[0]))
            self.prompt_ms.append(seconds(agent.hook_prompt, prompt, session_id, project) * 1000)
            for _ in range(rng.randrange(MAX_CALLS_A_TURN + 1)):
                self.calls.append(call := self._tool_call(rng))
                agent.tool_done(call, session_id, project)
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
            agent.end_turn(draft.content, session_id, project)
        for uri in own:
            self._server.agent().delete(uri)

    def _tool_call(self, rng: random.Random) -> ToolCall:
        return rng.choice(
            [
                ToolCall(rng.choice([READ, EDIT]), paths=[f"src/part_{rng.randrange(2 * FILES)}.py"]),
                ToolCall(COMMAND, "git push --force", after_failures=rng.randrange(3)),
                failure(rng.choice(self._filler.sentences)),
            ]
        )


def run_soak(data: Path, size: int, minutes: int, original: Path | None) -> None:
    """The first reply that is an error or a timeout notice ends it, with that reply. So does a sync that fails."""
    filler = Filler.from_folder(data)
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        grow_to(size, filler)
        repository = ChangingRepository(Path(folder, "soaked"), filler, original)
        with following(server, repository.root) as sync, ThreadPoolExecutor(AGENTS + 1) as pool:
            sync()
            soak, projects = Soak(server, filler), (followed_project(), PROJECT)
            actors = [pool.submit(soak.act, seed, projects[seed % 2]) for seed in range(AGENTS)]
            actors.append(pool.submit(soak.keep_syncing, repository, sync))
            try:
                _watch(soak, server, actors, minutes)
            finally:
                soak.over.set()
            for actor in actors:
                actor.result()
    click.echo("No error.")


def _watch(soak: Soak, server: Server, actors: list[Future[None]], minutes: int) -> None:
    started = time.monotonic()
    click.echo(
        "| Minute | Prompts | Tool calls | Writes | Syncs so far | p50 / p95 ms "
        "| PostgreSQL MB | The rest MB | Connections |"
    )
    for _ in range(SAMPLES):
        if wait(actors, minutes * 60 / SAMPLES, FIRST_EXCEPTION).done:
            break
        took_ms, calls, written = soak.prompt_ms, soak.calls, soak.written
        soak.prompt_ms, soak.calls, soak.written = [], [], []
        row = [round((time.monotonic() - started) / 60), len(took_ms), len(calls), len(written), soak.syncs]
        figures = [*row, Timing.of(took_ms), *map(round, server.memory_mb().values()), fetch(CONNECTIONS)[0][0]]
        click.echo(f"| {' | '.join(map(str, figures))} |")
