"""The time and peak memory of keeping a library: import, backup, restore and the pages of a long history.

No worker runs, so nothing is embedded. Each step runs in a process of its own, so that none inherits another's heap.
"""

import json
import multiprocessing
import os
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from uuid import uuid4

import click
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.test import Client

from backups.compression import unpacked
from backups.folder import BackupKind
from backups.holding import backups_holding
from backups.reading import read_file
from backups.restoring import preview_restore, restore_backup
from backups.services import back_up, backup_status
from common.db.sql import execute
from loreproject.stack.stores import start_stores
from loreproject.stack.supervisor import Supervisor
from memories.history import Author
from memories.index.spaces import follow_settings
from memories.index.words import terms
from memories.models import Node
from memories.services import Draft, create_memory
from memories.transfer.importing import import_source
from memories.transfer.sources import read_path
from memories.uris import Uri
from recall.evaluation.labelled import libraries_under

MEMORIES, PER_FOLDER, BASELINE_WRITES = 10_000, 200, 300
APPENDS, APPEND_CHARS = 480, 475
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024

ADD_NODES = """
insert into memories_node
    (domain, path, content, disclosure, glossary, priority, version, uuid, created_at, updated_at, content_written_at)
select %(domain)s, 'note_' || number,
    (%(texts)s::text[])[1 + number %% cardinality(%(texts)s::text[])] || ' ' || number,
    '', '{}', 2, %(versions)s, gen_random_uuid(), now(), now(), now()
from generate_series(1, %(count)s::int) number
"""
# Each version holds a little more of the text, and the versions are by two conversations in turns.
ADD_HISTORY = """
with step as (
    select uuid, number, nextval(pg_get_serial_sequence('memories_change', 'id')) as change_id
    from memories_node, generate_series(1, version) number where domain = %(domain)s
), changes as (
    insert into memories_change (id, operation, actor, client_type, session_id, created_at)
    select change_id, case number when 1 then 'create' else 'update' end, 'benchmark', '', 'turn-' || number %% 2,
        clock_timestamp()
    from step
)
insert into memories_revision
    (domain, path, content, disclosure, glossary, priority, version, change_id, node_uuid, deleted)
select domain, path, left(content, length(content) * number / version), '', '{}', 2, number, change_id, uuid, false
from step join memories_node using (uuid)
"""


def texts(contents: Sequence[str], count: int) -> Iterator[str]:
    rng = random.Random(0)
    return (f"{rng.choice(contents)}\n\nNoted as number {number}." for number in range(count))


def step(name: str, action: Callable[[], object]) -> None:
    def run() -> None:
        started, cpu = time.perf_counter(), time.process_time()
        action()
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * MAXRSS_BYTES / 1e6
        times = f"{time.perf_counter() - started:7.1f} s{time.process_time() - cpu:7.1f} s of processor"
        print(f"  {name:40}{times}{peak_mb:7.0f} MB at the peak", flush=True)

    connection.close()
    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    process.join()
    if process.exitcode:
        raise click.ClickException(f"The step `{name}` failed.")


def latest_backup() -> Path:
    return next(file.path for file in backup_status().files if file.kind == BackupKind.MANUAL)


def measure_backups(owner: Client) -> None:
    step("baseline: doing nothing", Node.objects.exists)
    step("backup", lambda: back_up(BackupKind.MANUAL))
    path = latest_backup()
    with path.open("rb") as file:
        size = sum(map(len, unpacked(file)))
    print(
        f"  {Node.objects.count():,} memories: {size / 1e6:.1f} MB of JSON, {path.stat().st_size / 1e6:.2f} MB on disk"
    )
    step("baseline: loading that JSON whole", lambda: json.loads(b"".join(unpacked(path.open("rb")))))
    step("download a new backup", lambda: visit(owner, "/backups/export"))
    step("search the backups for a memory", lambda: backups_holding([uuid4()]))
    step("preview a restore", lambda: preview_restore(read_file(path)))
    step("restore over the same library", lambda: restore_backup(read_file(path)))


def visit(owner: Client, address: str) -> None:
    reply = owner.get(address)
    size = sum(map(len, reply))
    if reply.status_code != 200 or not size:
        raise click.ClickException(f"{address} answered {reply.status_code}.")


def insert(domain: str, contents: Sequence[str], count: int, versions: int) -> None:
    """By SQL, with no index, which the restore then makes."""
    execute(ADD_NODES, {"domain": domain, "texts": list(contents), "count": count, "versions": versions})
    execute(ADD_HISTORY, {"domain": domain})
    execute("analyze")


def measure_history(owner: Client, contents: Sequence[str]) -> None:
    print(f"One memory of {APPENDS * APPEND_CHARS // 1000} KB, built by {APPENDS} appends")
    insert("log", ["\n\n".join(texts(contents, 10 * APPENDS))[: APPENDS * APPEND_CHARS]], 1, APPENDS)
    measure_backups(owner)
    pages = {
        "its History": f"/panels/history/{Node.objects.get(domain='log').uuid}",
        "Activity": "/activity",
        "undo every other append": "/activity/undo?session=turn-0",
        "export as Markdown": "/memories/export",
    }
    for name, address in pages.items():
        step(name, partial(visit, owner, address))


def measure_import(contents: Sequence[str], empty: Path) -> None:
    def write_singly() -> None:
        for number, text in enumerate(texts(contents, BASELINE_WRITES)):
            create_memory(Draft(Uri("baseline", ""), f"note_{number}", text), Author("benchmark"))

    print(f"{MEMORIES:,} Markdown files")
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts(contents, MEMORIES)):
            file = Path(folder, "notes", f"group_{number // PER_FOLDER}", f"note_{number}.md")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        step("import", lambda: import_source(read_path(Path(folder, "notes"))))
    step("backup", lambda: back_up(BackupKind.MANUAL))
    step("restore over the same library", lambda: restore_backup(read_file(latest_backup())))
    step("restore an empty backup", lambda: restore_backup(read_file(empty)))
    step("restore into an empty library", lambda: restore_backup(read_file(latest_backup())))
    step(f"baseline: {BASELINE_WRITES} single writes", write_singly)


def measure_keeping(data: Path, parts: Sequence[str], size: int) -> None:
    if settings.HOME.database.exists():
        raise click.ClickException("This replaces the library, so it needs a new home. Leave out --home.")
    contents = [memory.content for library in libraries_under(data) for memory in library.memories or []]
    with Supervisor(settings.HOME, print) as supervisor:
        start_stores(settings.HOME, supervisor, print)
        call_command("migrate", verbosity=0)
        follow_settings()
        owner = Client()
        owner.force_login(User.objects.create_superuser("owner"), "django.contrib.auth.backends.ModelBackend")
        visit(owner, "/activity")  # what a running server has loaded already
        terms("分词")
        empty = back_up(BackupKind.DAILY).path
        for number, part in enumerate(parts):
            if number:
                step("empty the library", lambda: restore_backup(read_file(empty)))
            if part == "history":
                measure_history(owner, contents)
            elif part == "import":
                measure_import(contents, empty)
            else:
                print(f"{size:,} memories")
                insert("many", contents, size, 1)
                measure_backups(owner)
        print(f"Load average {os.getloadavg()[0]:.1f}")
        connection.close()
