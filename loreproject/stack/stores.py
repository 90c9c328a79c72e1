"""The embedded PostgreSQL and Redis. Both listen only on Unix sockets, in a private folder."""

import os
import pwd
import shutil
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from loreproject.stack.folders import make_private, server_account
from loreproject.stack.home import DATABASE_USER, Home
from loreproject.stack.programs import DOWNLOADER, in_use, install_programs, takes_updates
from loreproject.stack.reserve import spend_reserve_if_full
from loreproject.stack.supervisor import Service, Supervisor, succeeds

POSTGRES_OPTIONS = {
    "listen_addresses": "",
    "port": "5432",
    "maintenance_work_mem": "256MB",
    "random_page_cost": "1.1",
    # Recall reads single pages and nothing subscribes, so these four processes would only take memory.
    "io_method": "sync",
    "max_logical_replication_workers": "0",
    "log_checkpoints": "off",
    "log_min_error_statement": "panic",  # statements hold prompts and memories
}
# At 100,000 memories, with a quarter of the index in its buffers, recall is a sixth slower.
MIN_BUFFERS_KB, MAX_SHARE_OF_RAM = 128 * 1024, 1 / 8
# The user's locale may be one that these builds lack.
PLAIN_LOCALE = {"LC_ALL": "C"}
DAY_S = 24 * 3600


def start_stores(home: Home, supervisor: Supervisor, say: Callable[[str], None]) -> None:
    """Start whichever of the two the environment does not place elsewhere."""
    needs_postgres, needs_redis = not os.environ.get("DATABASE_URL"), not os.environ.get("REDIS_URL")
    if not (needs_postgres or needs_redis):
        return
    account = server_account(home)
    programs = install_programs(home.cache, say)
    supervisor.hold(in_use(programs))
    make_private(home.sockets, account)
    if needs_postgres:
        if not home.database.exists():
            say(f"Creating the database in {home.database} ...")
            _create_database(home, programs, account, supervisor)
        make_private(home.database, account)
        supervisor.start(_postgres(home, programs, account))
    if needs_redis:
        supervisor.start(_redis(home, programs, account))
    if takes_updates():  # it ends at once, unless a check is due
        command = ["nice", *DOWNLOADER, "update", str(home.cache)]
        supervisor.repeat(Service("updates", command, repeats_every_s=DAY_S, in_own_session=False))


def buffers_kb(home: Home) -> int:
    index_kb = 0
    with suppress(OSError, ValueError):
        index_kb = int(home.index_size_file.read_text())
    affordable = int(psutil.virtual_memory().total * MAX_SHARE_OF_RAM / 1024)
    return max(MIN_BUFFERS_KB, min(index_kb, affordable))


def _create_database(home: Home, programs: Path, account: pwd.struct_passwd | None, supervisor: Supervisor) -> None:
    # Made under another name, so that a first start that is cut short leaves nothing that passes for a database.
    draft = home.database.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    make_private(draft, account)
    locale = ["--encoding=UTF8", "--locale-provider=builtin", "--locale=C", "--builtin-locale=C.UTF-8"]
    command = [str(programs / "initdb"), f"--pgdata={draft}", f"--username={DATABASE_USER}", "--auth=trust", *locale]
    supervisor.run(Service("initdb", command, account=account, environment=PLAIN_LOCALE))
    draft.rename(home.database)


def _postgres(home: Home, programs: Path, account: pwd.struct_passwd | None) -> Service:
    options = {
        **POSTGRES_OPTIONS,
        "shared_buffers": f"{buffers_kb(home)}kB",
        "unix_socket_directories": '"{}"'.format(str(home.sockets).replace('"', '""')),
    }
    return Service(
        "postgres",
        [programs / "postgres", "-D", home.database, *(f"--{name}={value}" for name, value in options.items())],
        is_ready=lambda: succeeds(programs / "pg_isready", "--dbname", home.database_url),
        before_start=lambda: _clear_the_way(home),
        stop_signal=signal.SIGINT,  # "fast" shutdown: SIGTERM would wait for every client to leave
        stop_timeout_s=60,
        account=account,
        environment=PLAIN_LOCALE,
    )


def _clear_the_way(home: Home) -> None:
    spend_reserve_if_full(home)
    _clear_stale_locks(home)


def _clear_stale_locks(home: Home) -> None:
    """PostgreSQL refuses to start if one is empty or names any live process, as those of a copied home do."""
    for file in (home.database / "postmaster.pid", home.sockets / f".s.PGSQL.{POSTGRES_OPTIONS['port']}.lock"):
        with suppress(OSError, ValueError, psutil.Error):
            pid, folder, *_ = os.fsdecode(file.read_bytes()).split("\n")
            holder = psutil.Process(int(pid))
            if (
                holder.name() == "postgres"
                and holder.status() != psutil.STATUS_ZOMBIE
                and home.database.samefile(folder)
            ):
                continue
        file.unlink(missing_ok=True)


def _redis(home: Home, programs: Path, account: pwd.struct_passwd | None) -> Service:
    # Redis carries only nudges for the worker, so it saves nothing.
    options = ["--port", "0", "--unixsocket", str(home.redis_socket), "--dir", str(home.sockets), "--save", ""]
    options += ["--hz", "1"]  # its housekeeping would wake the machine ten times a second
    options += ["--set-proc-title", "no"]  # a title would overwrite the supervisor's mark
    return Service(
        "redis",
        [programs / "redis-server", *options],
        is_ready=lambda: succeeds(programs / "redis-cli", "-s", home.redis_socket, "ping"),
        stop_signal=signal.SIGKILL,  # it would notice any other only at its next housekeeping
        account=account,
        environment=PLAIN_LOCALE,
    )
