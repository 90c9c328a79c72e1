"""One time limit over everything that a recall does, its queries included."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from django.db import DatabaseError, OperationalError, connection

# PostgreSQL's limit is for each statement. Setting it again only when it is this far out saves a round trip a query.
SLACK_S = 0.03


class OutOfTime(Exception):
    pass


class Deadline:
    def __init__(self, limit_ms: float) -> None:
        self.limit_ms = limit_ms
        self._started = time.monotonic()
        self._ends_at_ms = limit_ms
        self._bounds_queries = False

    @property
    def elapsed_ms(self) -> float:
        return (time.monotonic() - self._started) * 1000

    def remaining_s(self) -> float:
        if (remaining_ms := self._ends_at_ms - self.elapsed_ms) <= 0:
            raise OutOfTime
        return remaining_ms / 1000

    def allow_at_least(self, more_ms: float) -> None:
        self._ends_at_ms = max(self._ends_at_ms, self.elapsed_ms + more_ms)

    @contextmanager
    def over_queries(self) -> Iterator[None]:
        """Inside, a query that would end after the deadline is cancelled and raises OutOfTime.

        Setting the limit and lifting it are a round trip each, so nested uses share the outermost one's.
        """
        if self._bounds_queries:
            yield
            return
        limit_s: float | None = None

        def bounded(execute: Callable[..., Any], *arguments: Any) -> Any:
            nonlocal limit_s
            remaining_s = self.remaining_s()
            if limit_s is None or not 0 <= limit_s - remaining_s <= SLACK_S:
                limit_s = remaining_s
                _set_statement_timeout(f"{int(limit_s * 1000) + 1}")
            try:
                return execute(*arguments)
            except OperationalError as error:
                if isinstance(error.__cause__, psycopg.errors.QueryCanceled):
                    raise OutOfTime from error
                raise

        self._bounds_queries = True
        try:
            with connection.execute_wrapper(bounded):
                yield
        finally:
            self._bounds_queries = False
            if limit_s is not None:
                with suppress(DatabaseError):  # the connection or its transaction is gone, and the limit with it
                    _set_statement_timeout("default")


def _set_statement_timeout(value: str) -> None:
    """Past psycopg's cursor, which takes longer than the round trip. If this fails, so does the next query."""
    with connection.wrap_database_errors:
        connection.connection.pgconn.exec_(f"set statement_timeout = {value}".encode())
