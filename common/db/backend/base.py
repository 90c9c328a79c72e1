"""Django's PostgreSQL backend, made cheaper for a lasting connection that runs the same few queries again and again."""

import select
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper
from psycopg import Cursor
from psycopg.pq import TransactionStatus

KEPT_CURSORS = 32


class DatabaseWrapper(base.DatabaseWrapper):
    _kept: Callable[[str], tuple[Cursor[Any], str]]

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        link = super().get_new_connection(conn_params)
        self._kept = lru_cache(KEPT_CURSORS)(lambda sql: (link.cursor(binary=True), sql))
        return link

    def fetch(self, sql: str, parameters: Any) -> list[tuple[Any, ...]]:
        """A cursor keeps its converters while it is given the very same string, and making them is half its work."""
        self.close_if_health_check_failed()
        self.ensure_connection()
        with self.wrap_database_errors:
            cursor, sql = self._kept(sql)
            wrapped: CursorWrapper = self._prepare_cursor(cursor)  # type: ignore[attr-defined]
            wrapped.execute(sql, parameters)
            rows = cursor.fetchall()
        assert cursor.pgresult
        cursor.pgresult.clear()
        return rows

    def is_usable(self) -> bool:
        return self._is_local_and_quiet() or super().is_usable()

    def _is_local_and_quiet(self) -> bool:
        """A Unix socket becomes readable when its other end goes. Over a network, only a round trip can tell."""
        link = self.connection and self.connection.pgconn
        if not link or link.transaction_status != TransactionStatus.IDLE or not link.host.startswith(b"/"):
            return False
        watch = select.poll()
        watch.register(link.socket, select.POLLIN)
        return not watch.poll(0)
