"""Cancelling a query that takes too long. PostgreSQL's own limit would cost a round trip to set, and one to lift."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import psycopg

from common.timetable import Timetable

AGAIN_S = 0.05  # PostgreSQL ignores a request to cancel that comes before its query has begun
PATIENCE_S = 1

Result = TypeVar("Result")
_watchdog = Timetable()  # the process's other timed calls may wait for Redis


class _RunningQuery:
    """Not a closure: one that asks for itself again is a cycle, which every query would leave to the collector."""

    def __init__(self, link: psycopg.Connection[Any]) -> None:
        self._link, self._has_ended = link, False
        # While a request to cancel is on its way, the caller waits. Else it could strike the next query.
        self._cancelling = threading.Lock()

    def cancel(self) -> None:
        with self._cancelling:
            if not self._has_ended:
                with suppress(psycopg.Error):
                    self._link.cancel_safe(timeout=PATIENCE_S)
                _watchdog.within(AGAIN_S, self.cancel)

    def end(self) -> None:
        with self._cancelling:
            self._has_ended = True
        _watchdog.drop(self.cancel)


def cancelled_after(seconds: float, link: psycopg.Connection[Any], query: Callable[[], Result]) -> Result:
    running = _RunningQuery(link)
    _watchdog.within(seconds, running.cancel)
    try:
        return query()
    finally:
        running.end()
