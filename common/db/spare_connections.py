"""Database connections that pass from one of the worker's threads to the next.

Celery's threads take turns, so if each kept its own, all would soon have a process of PostgreSQL, at 5 MB or more.
"""

import threading

from django.db import DEFAULT_DB_ALIAS, close_old_connections, connections
from django.db.backends.base.base import BaseDatabaseWrapper


class SpareConnections:
    def __init__(self) -> None:
        self._spare: list[BaseDatabaseWrapper] = []
        self._lock = threading.Lock()

    def borrow(self, **_signal: object) -> None:
        """For this thread, the one that was used last."""
        with self._lock:
            if self._spare:
                connections[DEFAULT_DB_ALIAS] = self._spare.pop()
        close_old_connections()  # as before a request: the database may have been restarted

    def give_back(self, **_signal: object) -> None:
        used = connections[DEFAULT_DB_ALIAS]
        del connections[DEFAULT_DB_ALIAS]
        if not used.allow_thread_sharing:
            used.inc_thread_sharing()
        with self._lock:
            self._spare.append(used)

    def close_all_but_one(self) -> None:
        with self._lock:
            surplus, self._spare = self._spare[:-1], self._spare[-1:]
        for connection in surplus:
            connection.close()


spare_connections = SpareConnections()
