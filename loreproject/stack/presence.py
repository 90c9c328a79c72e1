"""Whether a worker is there, with no heartbeat: each holds a lock in PostgreSQL, which goes when it dies."""

import select
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import DatabaseError, InterfaceError, connection

from common.db.locks import Lock
from common.db.sql import execute, fetch

RECONNECT_S = 1

HOLDERS_SQL = """
select from pg_locks
where locktype = 'advisory' and classid::int8 = %s
    and database = (select oid from pg_database where datname = current_database())
"""


def worker_is_present() -> bool:
    return bool(fetch(HOLDERS_SQL, [Lock.WORKER.value]))


def stay_present(on_connect: Callable[[], None]) -> None:
    threading.Thread(target=_hold_forever, args=[on_connect], name="presence", daemon=True).start()


def _hold_forever(on_connect: Callable[[], None]) -> None:
    while True:
        with suppress(DatabaseError, InterfaceError):  # which health reports
            execute("select pg_advisory_lock_shared(%s::int, 0)", [Lock.WORKER.value])
            on_connect()
            while True:
                select.select([connection.connection], [], [])  # PostgreSQL speaks unasked only to say goodbye
                execute("select")
        with suppress(DatabaseError, InterfaceError):
            connection.close()
        time.sleep(RECONNECT_S)
