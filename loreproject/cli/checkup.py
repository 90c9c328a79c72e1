"""What `lore doctor` looks at. Each finding comes with its fix."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from django.conf import settings
from django.core.cache import cache
from redis import RedisError

from agents.settings import guidance
from backups.services import backup_status, has_pending_migrations
from client.connect.check import connection_gap, hook_fault
from client.hook.trace import recent_failures, trace_file
from client.hosts import HOSTS, hooked_hosts
from common.errors import Refusal
from common.jobs import enqueue
from loreproject.cli.counts import counted, memories
from loreproject.stack.address import Address
from loreproject.stack.programs import editions_in, takes_updates
from loreproject.stack.servers import answers, health_at
from loreproject.tasks import answer
from memories.index.extension import FAULTS, SOUND_GRAPHS_SINCE, pgvector
from memories.index.llm.writer import llm_status
from memories.index.space_embedding import probe
from memories.index.spaces import serving_space
from memories.index.status import index_status
from providers.embedders.base import EmbedderError
from recall.settings import MIN_DISPLAY_SCORE, PART_SCALES
from settings_app.declarations import Values
from settings_app.services import current_settings, try_connection
from web.replies import DATABASE_ERRORS

MIN_FREE_BYTES = 500 * 1024**2
ANSWER_WAIT_S = 6
HOOK_FAILURE_HOURS = 24
SENSIBLE_THRESHOLDS = (0.4, 0.85)


class Level(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAULT = "FAULT"


@dataclass(frozen=True)
class Finding:
    level: Level
    subject: str
    text: str


def check_everything() -> Iterator[Finding]:
    yield _web_server()
    yield (database := _database())
    yield (redis := check_redis())
    if redis.level == Level.OK:
        yield _worker()
    yield from _disk()
    yield from check_hooks()
    if database.level == Level.OK:
        values = current_settings()
        yield from check_pgvector()
        yield _embedder()
        yield from _index()
        yield from _view_llm(values)
        yield _backups()
        yield from _settings(values)


def check_redis() -> Finding:
    try:
        cache.get("anything")
    except (RedisError, ValueError) as error:
        fix = "New memories are found only by keyword until it is back. Run `lore up`, or check REDIS_URL."
        return Finding(Level.FAULT, "Redis", f"It does not answer ({error}). {fix}")
    return Finding(Level.OK, "Redis", "It answers.")


def check_hooks() -> Iterator[Finding]:
    for name in hooked_hosts():
        if fault := hook_fault(HOSTS[name]()):
            yield Finding(Level.FAULT, "hook", f"{name}: {fault}")
        elif gap := connection_gap(HOSTS[name]()):
            yield Finding(Level.NOTE, "hook", f"{name}: {gap}")
    # Notes rather than faults, since the cause may have passed.
    failures = recent_failures(HOOK_FAILURE_HOURS * 3600)
    for host, last in {failure.host: failure for failure in failures}.items():
        count = sum(failure.host == host for failure in failures)
        when = time.strftime("%H:%M %Z", time.localtime(last.at))
        text = f"{host}: {count} failed in {HOOK_FAILURE_HOURS} hours, most recently at {when}. {last.reason}"
        yield Finding(Level.NOTE, "hook", f"{text} See {trace_file()}.")


def _web_server() -> Finding:
    address = Address.from_environment().local
    if answers(address):
        return Finding(Level.OK, "web server", f"It answers at http://{address}.")
    fix = "Run `lore up`, or `lore web`. If it runs on another port, set LORE_PORT here too."
    return Finding(Level.FAULT, "web server", f"Nothing healthy answers at http://{address}. {fix}")


def _database() -> Finding:
    try:
        if has_pending_migrations():
            return Finding(
                Level.FAULT, "database", "It is older than this program. Restart `lore up`, which migrates it."
            )
        version = pgvector()
    except DATABASE_ERRORS as error:
        fix = f"Run `lore up`, and use its LORE_HOME or DATABASE_URL here. This home is {settings.HOME.root}."
        return Finding(Level.FAULT, "database", f"It does not answer ({str(error).splitlines()[0]}). {fix}")
    if version.is_too_old:
        fix = "Install 0.8, and run `ALTER EXTENSION vector UPDATE`."
        return Finding(Level.FAULT, "database", f"pgvector is {version.registered}. {fix}")
    return Finding(Level.OK, "database", f"It answers, with pgvector {version.running}.")


def check_pgvector() -> Iterator[Finding]:
    """Notes rather than faults: they may never strike, and a later release may not be on offer."""
    version = pgvector()
    if not version.faults:
        return
    if os.environ.get("DATABASE_URL"):
        fix = f"Install {max(FAULTS)} or later, and run `ALTER EXTENSION vector UPDATE`."
        if FAULTS[SOUND_GRAPHS_SINCE] in version.faults:
            fix += " Then run `REINDEX TABLE CONCURRENTLY memories_viewvector`."
    elif any(
        edition.versions().get("pgvector") != version.running for edition in editions_in(settings.HOME.cache)[-1:]
    ):
        fix = "A later release is downloaded. Restart `lore up` to use it."
    elif takes_updates():
        fix = "`lore up` looks for a later release every 30 days. If recall goes wrong before then, run `lore rebuild`."
    else:
        fix = "Unset LORE_UPDATE_PROGRAMS, and `lore up` will take a later release."
    yield Finding(Level.NOTE, "pgvector", f"{version.running} has known faults: {'; '.join(version.faults)}. {fix}")


def _worker() -> Finding:
    enqueue(answer.name, key := f"doctor:{secrets.token_hex(8)}")
    deadline = time.monotonic() + ANSWER_WAIT_S  # it may have only just started
    while time.monotonic() < deadline:
        if cache.get(key):
            return Finding(Level.OK, "worker", "It runs its jobs.")
        time.sleep(0.05)
    fix = f"Read {settings.HOME.logs / 'worker.log'}, and restart `lore up`. For a team, start `lore worker`."
    return Finding(Level.FAULT, "worker", f"It runs no jobs. {fix}")


def _disk() -> Iterator[Finding]:
    home, effect = settings.HOME, "Recall is not logged, and writes are refused, until you free some space."
    if home.is_full:
        yield Finding(Level.FAULT, "disk", f"The disk of {home.root} is full. {effect}")
    elif health_at(Address.from_environment()).get("disk") == "full":
        yield Finding(Level.FAULT, "disk", f"A write has just failed because the database's disk is full. {effect}")
    elif home.root.exists() and (free := shutil.disk_usage(home.root).free) < MIN_FREE_BYTES:
        yield Finding(Level.FAULT, "disk", f"Only {free // 1024**2} MB are free in {home.root}. Free some space.")


def _embedder() -> Finding:
    try:
        if (space := serving_space()) and space.dimension:
            probe(space)
        return Finding(Level.OK, "embedder", "{}: {}".format(*try_connection("embedding", {})))
    except (Refusal, EmbedderError) as error:
        return Finding(Level.FAULT, "embedder", str(error))


def _index() -> Iterator[Finding]:
    status = index_status()
    if status.error:
        yield Finding(Level.FAULT, "index", f"Recall can search only by keywords. {status.error}")
    for failure in status.failures:
        yield Finding(Level.FAULT, "index", f"{failure.uri} cannot be embedded; edit or split it. {failure.error}")
    if (more := status.failed - len(status.failures)) > 0:
        text = f"Other memories that cannot be embedded: {more:,}. Each person's console lists those that they may see."
        yield Finding(Level.FAULT, "index", text)
    if (refill := status.refill) and refill.error:
        text = f"The change to {refill.model} is stuck. {refill.error} Or go back with `lore rebuild --cancel`."
        yield Finding(Level.FAULT, "index", text)
    if status.pending:
        yield Finding(Level.NOTE, "index", f"{status.pending:,} of {memories(status.memories)} still to be embedded.")
    elif status.memories:
        yield Finding(
            Level.OK, "index", f"{counted(status.memories, 'memory is', 'memories are')} indexed, and none waits."
        )
    else:
        yield Finding(Level.NOTE, "index", "There are no memories yet. Connect an agent, or try `lore demo`.")


def _view_llm(values: Values) -> Iterator[Finding]:
    if (status := llm_status(values)) and status.error:
        yield Finding(Level.FAULT, "view LLM", f"Recall goes on without the views that it writes. {status.error}")
    elif status:
        calls = f"{status.calls_today} of {counted(status.calls_allowed, 'call')} today"
        yield Finding(Level.OK, "view LLM", f"{calls}; {memories(status.waiting)} waiting.")


def _backups() -> Finding:
    status = backup_status()
    if status.error:
        return Finding(Level.FAULT, "backups", status.error)
    if not status.enabled:
        return Finding(
            Level.NOTE, "backups", "Daily backups are off. Turn them on with `lore settings --reset backup.enabled`."
        )
    last = f"The last was made at {status.last.created_at:%Y-%m-%d %H:%M} UTC" if status.last else "There is none yet"
    return Finding(Level.OK, "backups", f"{last}, in {status.directory}.")


def _settings(values: Values) -> Iterator[Finding]:
    def note(text: str, key: str) -> Finding:
        return Finding(Level.NOTE, "settings", f"{text} Undo it with `lore settings --reset {key}`.")

    low, high = SENSIBLE_THRESHOLDS
    if not low <= (threshold := values[MIN_DISPLAY_SCORE]) <= high:
        effect = "most lines shown will be wrong" if threshold < low else "many relevant memories will stay hidden"
        yield note(f"With a threshold of {threshold:.2f}, {effect}.", MIN_DISPLAY_SCORE.key)
    for part, scale in PART_SCALES.items():
        if values[scale] != scale.default:
            yield note(f"The weight of {part} is changed, so 0.60 may not be the best threshold.", scale.key)
    if not guidance(values):
        yield note("Agents get no guidance, so they may never open or write a memory.", "lifecycle.guidance.enabled")
