"""Background jobs, and how they come to run.

A service announces what it has changed, and the jobs that follow that cue are sent to the worker after the commit.
A message only says "look": each job works out from PostgreSQL what is due, so a lost one costs time and nothing else.
None has an `eta` or `expires`, which Celery would hold against the wall clock. Waiting is done in the timetable.
"""

import atexit
import logging
import math
import time
import zlib
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial, wraps
from typing import Any

from celery import current_app, shared_task
from django.db import InterfaceError, OperationalError, connection, transaction

from common.db.locks import Lock, try_lock
from common.timetable import timetable

logger = logging.getLogger(__name__)

MIN_GAP_S = 0.2  # the first write of a burst is sent at once, and the rest share a message
SWEEP_GAP_S = 0.25  # sent together, each job would get a thread and a database connection of its own
RESEND_S = 1
# The first wait and the longest, in seconds, before a job is tried again.
WHILE_BUSY, WITHOUT_DATABASE, AFTER_FAULT = (0.1, 3), (1, 5), (1, 60)


class Cue(Enum):
    LIBRARY = auto()  # memories, checks, spaces, or whose memories may be sent where
    VECTORS = auto()
    SETTINGS = auto()
    EMBEDDER_TROUBLE = auto()
    # Someone is waiting for these.
    CHECKS_WANTED = auto()
    SURVEY_WANTED = auto()
    DREAM_WANTED = auto()


@dataclass(frozen=True)
class Message:
    task: str
    arguments: tuple[int | str, ...] = ()

    def __call__(self) -> None:
        if not _send(self):
            timetable.within(RESEND_S, self)


JOBS: dict[str, Mapping[Cue, float]] = {}  # those of the sweep, each with its cues

_sent_at: dict[Message, float] = {}
_setbacks: Counter[Message] = Counter()
_redis_answers = True


def job(cues: Mapping[Cue, float] | None = None, *, swept: bool = True) -> Callable[[Callable[..., float | None]], Any]:
    """Makes a Celery task that runs once at a time, and again after a fault.

    It runs within the given seconds of each of its cues, and in every sweep. It may return the seconds after which it
    wants to look again.
    """

    def declare(work: Callable[..., float | None]) -> Any:
        name = f"{work.__module__}.{work.__name__}"
        if swept:
            JOBS[name] = cues or {}

        @wraps(work)
        def run(*arguments: int) -> None:
            _run(Message(name, arguments), work)

        return shared_task(name=name)(run)

    return declare


def announce(cue: Cue) -> None:
    """After the commit, if there is a transaction. It never waits for Redis."""
    if connection.in_atomic_block:
        transaction.on_commit(partial(_follow, cue))
    else:  # `on_commit` would connect
        _follow(cue)


def enqueue(task: str, *arguments: int | str, within_s: float = 0) -> None:
    message = Message(task, arguments)
    gap_s = _sent_at.get(message, -math.inf) + MIN_GAP_S - time.monotonic()
    timetable.within(max(within_s, gap_s), message)


def sweep() -> None:
    """Has every job look, for what time has made due, and for whatever cue was lost."""
    soonest_first = sorted(JOBS, key=lambda name: JOBS[name].get(Cue.LIBRARY, math.inf))
    for place, name in enumerate(soonest_first):
        enqueue(name, within_s=place * SWEEP_GAP_S)


@atexit.register
def send_waiting() -> None:
    """A command ends before its messages are due. If Redis is away, the worker sweeps when it is back."""
    for call in timetable.take_all():
        if isinstance(call, Message) and not (_redis_answers and _send(call, quietly=True)):
            return


def _follow(cue: Cue) -> None:
    for name, cues in JOBS.items():
        if cue in cues:
            enqueue(name, within_s=cues[cue])


def _send(message: Message, *, quietly: bool = False) -> bool:
    global _redis_answers
    _sent_at[message] = time.monotonic()
    try:
        current_app.send_task(message.task, message.arguments)
    except Exception as error:  # whatever the broker's client raises
        if _redis_answers and not quietly:
            logger.warning("Cannot reach the worker through Redis: %s", error)
        _redis_answers = False
    else:
        _redis_answers = True
    return _redis_answers


def _run(message: Message, work: Callable[..., float | None]) -> None:
    try:
        with try_lock(Lock.JOB, zlib.crc32(repr(message).encode()) >> 1) as alone:
            again_s = work(*message.arguments) if alone else None
    except Exception as error:
        is_database = isinstance(error, OperationalError | InterfaceError)
        _try_again(message, *(WITHOUT_DATABASE if is_database else AFTER_FAULT))
        raise
    if not alone:  # the run that is under way may have looked before the change that this one is for
        _try_again(message, *WHILE_BUSY)
        return
    _setbacks.pop(message, None)
    if again_s is not None:
        enqueue(message.task, *message.arguments, within_s=again_s)


def _try_again(message: Message, first_s: float, longest_s: float) -> None:
    timetable.within(min(first_s * 2 ** min(_setbacks[message], 10), longest_s), message)
    _setbacks[message] += 1
