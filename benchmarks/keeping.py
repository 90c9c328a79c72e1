"""Times import, backup and restore of 10,000 memories, embedding aside, beside a baseline: one write at a time.

    python benchmarks/keeping.py

It starts PostgreSQL and Redis in a temporary home, with no worker, and removes it afterwards.
"""

# ruff: noqa: E402  (the imports need Django set up)
import os
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django

SCRATCH = tempfile.TemporaryDirectory(prefix="lore-keeping-", dir="/tmp")
os.environ.pop("DATABASE_URL", None)
os.environ.pop("REDIS_URL", None)
os.environ.update(LORE_HOME=SCRATCH.name, DJANGO_SETTINGS_MODULE="loreproject.settings")
django.setup()

from django.conf import settings
from django.core.management import call_command
from django.db import connection

from loreproject.stack.folders import prepare_home
from loreproject.stack.stores import start_stores
from loreproject.stack.supervisor import Supervisor
from memories.history import Author
from memories.index.spaces import follow_settings
from memories.models import Node
from memories.services import Draft, create_memory
from memories.transfer.importing import import_source
from memories.transfer.sources import read_path
from memories.uris import Uri
from recall.evaluation.labelled import read_library
from upkeep.backups import back_up
from upkeep.folder import Kind
from upkeep.reading import read_file
from upkeep.restoring import restore_backup

MEMORIES, PER_FOLDER, BASELINE_WRITES, LIMIT_S = 10_000, 200, 300, 30


def texts(count: int) -> Iterator[str]:
    folders = sorted((Path(__file__).parent / "libraries" / "own").iterdir())
    contents = [memory.content for folder in folders for memory in read_library(folder).memories or []]
    rng = random.Random(0)
    return (f"{rng.choice(contents)}\n\nNoted as number {number}." for number in range(count))


@contextmanager
def timed(name: str, results: dict[str, float]) -> Iterator[None]:
    started = time.perf_counter()
    yield
    results[name] = time.perf_counter() - started
    print(f"{name:32}{results[name]:6.1f} s", flush=True)


def measure(notes: Path) -> dict[str, float]:
    for number, text in enumerate(texts(MEMORIES)):
        file = notes / f"group_{number // PER_FOLDER}" / f"note_{number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    results: dict[str, float] = {}
    empty = back_up(Kind.MANUAL)
    with timed("import", results):
        import_source(read_path(notes))
    with timed("backup", results):
        full = back_up(Kind.MANUAL)
    with timed("restore over the same library", results):
        restore_backup(read_file(full.path))
    restore_backup(read_file(empty.path))
    with timed("restore into an empty library", results):
        restore_backup(read_file(full.path))
    print(f"{Node.objects.count():,} memories, {full.size / 1e6:.1f} MB, load average {os.getloadavg()[0]:.1f}")
    with timed(f"baseline: {BASELINE_WRITES} single writes", {}):
        for number, text in enumerate(texts(BASELINE_WRITES)):
            create_memory(Draft(Uri("baseline", ""), f"note_{number}", text), Author("benchmark"))
    return results


if __name__ == "__main__":
    prepare_home(settings.HOME)
    with SCRATCH, Supervisor(settings.HOME, print) as supervisor:
        start_stores(settings.HOME, supervisor, print)
        call_command("migrate", verbosity=0)
        follow_settings()
        slowest_s = max(measure(settings.HOME.root / "notes").values())
        connection.close()
    raise SystemExit(slowest_s > LIMIT_S)
