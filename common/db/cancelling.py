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


def cancelled_after(seconds: float, link: psycopg.Connection[Any], query: Callable[[], Result]) -> Result:
    # While a request to cancel is on its way, the caller waits. Else it could strike the next query.
    cancelling, is_running = threading.Lock(), True

    def cancel() -> None:
        with cancelling:
            if is_running:
                with suppress(psycopg.Error):
                    link.cancel_safe(timeout=PATIENCE_S)
                _watchdog.within(AGAIN_S, cancel)

    _watchdog.within(seconds, cancel)
    try:
        return query()
    finally:
        with cancelling:
            is_running = False
        _watchdog.drop(cancel)
