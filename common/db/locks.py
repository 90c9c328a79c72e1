"""PostgreSQL advisory locks, named in one place so that no two uses share a number."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import IntEnum

from django.db import OperationalError, connection, transaction
from django.utils.translation import gettext as _
from psycopg.errors import LockNotAvailable

from common.db.sql import execute, fetch
from common.errors import Busy

_longest_wait_s: ContextVar[float] = ContextVar("longest_wait_s", default=math.inf)


class Lock(IntEnum):
    """A transaction that needs several takes them in this order."""

    MIGRATIONS = 18901
    SETTINGS = 18902
    LIBRARY = 18903
    SPACE = 18904
    VIEW_LLM = 18905
    DAILY_BACKUP = 18906
    BACKUP_FOLDER = 18907
    CHECKS = 18908
    FINDINGS = 18909
    DREAM = 18910
    OFFERS = 18911
    JOB = 18920
    WORKER = 18921


@contextmanager
def waiting_at_most(seconds: float) -> Iterator[None]:
    """Inside, a wait for a lock ends in `Busy`. It is for requests: jobs and commands keep nobody else waiting."""
    before = _longest_wait_s.set(seconds)
    try:
        yield
    finally:
        _longest_wait_s.reset(before)


def lock_until_commit(lock: Lock, subject: int = 0) -> None:
    key, longest_wait_s = [lock.value, subject], _longest_wait_s.get()
    if fetch("select pg_try_advisory_xact_lock(%s::int, %s::int)", key)[0][0]:  # which passes nobody who waits
        return
    try:
        with transaction.atomic():
            if longest_wait_s < math.inf:
                execute(f"set local lock_timeout = {math.ceil(longest_wait_s * 10) * 100}")
            execute("select pg_advisory_xact_lock(%s::int, %s::int)", key)
            execute("set local lock_timeout = default")
    except OperationalError as error:
        if isinstance(error.__cause__, LockNotAvailable):
            raise _busy() from None
        raise


@contextmanager
def try_lock(lock: Lock, subject: int = 0) -> Iterator[bool]:
    """Yield whether the lock was free. It is held across transactions, and lost if the process dies."""
    with connection.cursor() as cursor:
        cursor.execute("select pg_try_advisory_lock(%s::int, %s::int)", [lock.value, subject])
        (taken,) = cursor.fetchone()
        try:
            yield taken
        finally:
            if taken:
                cursor.execute("select pg_advisory_unlock(%s::int, %s::int)", [lock.value, subject])


@contextmanager
def wait_for_lock(lock: Lock, subject: int = 0) -> Iterator[None]:
    ends_at = time.monotonic() + _longest_wait_s.get()
    while True:  # polled, since a blocked statement would in turn hold up an index that the holder builds
        with try_lock(lock, subject) as taken:
            if taken:
                yield
                return
        if time.monotonic() > ends_at:
            raise _busy()
        time.sleep(0.2)


def _busy() -> Busy:
    return Busy(_("The server is busy with a long write, such as a restore or an import. Try this again in a minute."))
