"""PostgreSQL advisory locks, named in one place so that no two uses share a number."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from django.db import connection

from common.db.sql import execute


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


def lock_until_commit(lock: Lock, subject: int = 0) -> None:
    execute("select pg_advisory_xact_lock(%s::int, %s::int)", [lock.value, subject])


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
    while True:  # polled, since a blocked statement would in turn hold up an index that the holder builds
        with try_lock(lock, subject) as taken:
            if taken:
                yield
                return
        time.sleep(0.2)
