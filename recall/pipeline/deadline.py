"""One time limit over everything that a recall does, its queries included."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import psycopg
from django.db import DEFAULT_DB_ALIAS, OperationalError, connections

from common.db.cancelling import cancelled_after


class OutOfTime(Exception):
    pass


class Deadline:
    def __init__(self, limit_ms: float, spent_ms: float = 0) -> None:
        self.limit_ms = limit_ms
        self._started = time.monotonic() - spent_ms / 1000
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
        """Inside, a query that would end after the deadline is cancelled and raises OutOfTime."""
        if self._bounds_queries:
            yield
            return
        self._bounds_queries = True
        try:
            with connections[DEFAULT_DB_ALIAS].execute_wrapper(self._bounded):
                yield
        finally:
            self._bounds_queries = False

    def _bounded(self, execute: Callable[..., Any], sql: str, parameters: Any, many: bool, context: Any) -> Any:
        query = partial(execute, sql, parameters, many, context)
        try:
            return cancelled_after(self.remaining_s(), context["connection"].connection, query)
        except OperationalError as error:
            if isinstance(error.__cause__, psycopg.errors.QueryCanceled):
                raise OutOfTime from error
            raise
