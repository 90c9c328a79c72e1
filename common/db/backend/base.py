"""Django's PostgreSQL backend, with a cheaper check of a lasting connection at the start of each request."""

import select

from django.db.backends.postgresql import base
from psycopg.pq import TransactionStatus


class DatabaseWrapper(base.DatabaseWrapper):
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
