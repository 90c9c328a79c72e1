"""How soon a repository's docs can be found, and what a sync with nothing to do costs."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks.server import Server
from memories.index.models import Stale
from memories.models import FollowedRepository, Node
from memories.projects import project_of

ROUNDS = 11


@contextmanager
def lore_client(server: Server) -> Iterator[Callable[..., None]]:
    """The `lore` command of a user who is connected to the server."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, ".lore").mkdir()
        config = {"base_url": f"http://127.0.0.1:{server.port}", "api_token": server.token}
        Path(home, ".lore/config.json").write_text(json.dumps(config))

        def lore(*arguments: str) -> None:
            command = [sys.executable, "-m", "loreproject", *arguments]
            subprocess.run(command, env=os.environ | {"HOME": home}, stdout=subprocess.DEVNULL, check=True)

        yield lore


@contextmanager
def following(server: Server, repository: Path) -> Iterator[Callable[[], None]]:
    """Gives what runs `lore sync`, and removes the docs at the end."""
    with lore_client(server) as lore:
        try:
            yield lambda: lore("sync", str(repository))
        finally:
            lore("sync", "--remove", str(repository))


def followed_project() -> str:
    """That of the latest sync."""
    return project_of(Node.objects.get(uuid=FollowedRepository.objects.latest("synced_at").root_uuid).uri)


def measure_following(repository: Path, finer: bool) -> None:
    with Server() as server, lore_client(server) as lore:

        def clocks() -> tuple[float, float]:
            spent = os.times()
            return time.perf_counter(), server.processor_s() + spent.children_user + spent.children_system

        def since(start: tuple[float, float]) -> list[float]:
            return [now - then for now, then in zip(clocks(), start, strict=True)]

        def show(name: str, seconds: list[float]) -> None:
            print(f"{name:<34}{seconds[0]:>9.2f}{seconds[1]:>13.2f}", flush=True)

        lore("sync", "--remove", str(repository))
        print(f"{'':<34}{'clock, s':>9}{'processor, s':>13}")
        start = clocks()
        lore("sync", str(repository))
        show(f"{Node.objects.filter(source_line__gt=0).count():,} sections, by words", since(start))
        for name, waiting in [("By meaning", {"has_gist": False}), *[("With all passages", {})] * finer]:
            while Stale.objects.filter(error="", **waiting).exists():
                time.sleep(0.5)
            show(name, since(start))
        if not finer:
            Stale.objects.all().delete()  # or the worker's time would count below

        commands = {"Nothing changed": ("sync", str(repository)), "Baseline: lore --version": ("--version",)}
        rounds: dict[str, list[list[float]]] = {name: [] for name in commands}
        for _ in range(ROUNDS):
            for name, arguments in commands.items():
                start = clocks()
                lore(*arguments)
                rounds[name].append(since(start))
        for name, timings in rounds.items():
            show(name, [median(column) for column in zip(*timings, strict=True)])
