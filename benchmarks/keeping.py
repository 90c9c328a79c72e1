"""Import, backup and restore of 10,000 memories, beside one write at a time. No worker runs, so nothing is embedded."""

import os
import random
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from backups.folder import BackupKind
from backups.reading import read_file
from backups.restoring import restore_backup
from backups.services import back_up
from loreproject.stack.stores import start_stores
from loreproject.stack.supervisor import Supervisor
from memories.history import Author
from memories.index.spaces import follow_settings
from memories.models import Node
from memories.services import Draft, create_memory
from memories.transfer.importing import import_source
from memories.transfer.sources import read_path
from memories.uris import Uri
from recall.evaluation.labelled import libraries_under

MEMORIES, PER_FOLDER, BASELINE_WRITES = 10_000, 200, 300


def texts(contents: Sequence[str], count: int) -> Iterator[str]:
    rng = random.Random(0)
    return (f"{rng.choice(contents)}\n\nNoted as number {number}." for number in range(count))


@contextmanager
def timed(name: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    print(f"{name:32}{time.perf_counter() - started:6.1f} s", flush=True)


def measure(notes: Path, contents: Sequence[str]) -> None:
    for number, text in enumerate(texts(contents, MEMORIES)):
        file = notes / f"group_{number // PER_FOLDER}" / f"note_{number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    empty = back_up(BackupKind.MANUAL)
    with timed("import"):
        import_source(read_path(notes))
    with timed("backup"):
        full = back_up(BackupKind.MANUAL)
    with timed("restore over the same library"):
        restore_backup(read_file(full.path))
    restore_backup(read_file(empty.path))
    with timed("restore into an empty library"):
        restore_backup(read_file(full.path))
    print(f"{Node.objects.count():,} memories, {full.size / 1e6:.1f} MB, load average {os.getloadavg()[0]:.1f}")
    with timed(f"baseline: {BASELINE_WRITES} single writes"):
        for number, text in enumerate(texts(contents, BASELINE_WRITES)):
            create_memory(Draft(Uri("baseline", ""), f"note_{number}", text), Author("benchmark"))


def measure_keeping(data: Path) -> None:
    if settings.HOME.database.exists():
        raise click.ClickException("This replaces the library, so it needs a new home. Leave out --home.")
    contents = [memory.content for library in libraries_under(data) for memory in library.memories or []]
    with tempfile.TemporaryDirectory() as notes, Supervisor(settings.HOME, print) as supervisor:
        start_stores(settings.HOME, supervisor, print)
        call_command("migrate", verbosity=0)
        follow_settings()
        measure(Path(notes, "notes"), contents)
        connection.close()
