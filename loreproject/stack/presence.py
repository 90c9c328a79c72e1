"""Whether a worker is there, with no heartbeat: each holds a lock in PostgreSQL, which goes when it dies."""

import os
import select
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import DatabaseError, InterfaceError, connection

from common.db.locks import Lock
from common.db.sql import execute, fetch

RECONNECT_S = 1
LOOK_IN_TEAM_EVERY_S = 5

HOLDERS_SQL = """
select pid from pg_locks
where locktype = 'advisory' and classid::int8 = %s
    and database = (select oid from pg_database where datname = current_database())
"""


def worker_is_present() -> bool:
    return bool(_workers())


def stay_present(take_up_work: Callable[[], None]) -> None:
    """Calls it whenever work may have been dropped: on reaching the database, and when another worker has gone."""
    threading.Thread(target=_hold_forever, args=[take_up_work], name="presence", daemon=True).start()


def _workers() -> set[int]:
    return {pid for (pid,) in fetch(HOLDERS_SQL, [Lock.WORKER.value])}


def _hold_forever(take_up_work: Callable[[], None]) -> None:
    patience_s = LOOK_IN_TEAM_EVERY_S if os.environ.get("DATABASE_URL") else None  # else there is no other worker
    while True:
        with suppress(DatabaseError, InterfaceError):  # which health reports
            execute("select pg_advisory_lock_shared(%s::int, 0)", [Lock.WORKER.value])
            workers = _workers()
            take_up_work()
            while True:
                select.select([connection.connection], [], [], patience_s)  # PostgreSQL speaks unasked to say goodbye
                before, workers = workers, _workers()
                if before - workers:
                    take_up_work()
        with suppress(DatabaseError, InterfaceError):
            connection.close()
        time.sleep(RECONNECT_S)
