"""Plain SQL, for the index and for the few reads that every prompt makes.

Building a query with the ORM takes longer than PostgreSQL takes to answer a lookup by key.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, NamedTuple

from django.db import connection
from psycopg.pq import Format

Parameters = Sequence[Any] | Mapping[str, Any]
Rows = list[tuple[Any, ...]]


class Read(NamedTuple):
    """A small query that `reading_ahead` can make together with others."""

    sql: str
    parameters: tuple[Hashable, ...] = ()

    def rows(self) -> Rows:
        ahead = self.rows_ahead()
        return fetch(*self) if ahead is None else ahead

    def rows_ahead(self) -> Rows | None:
        return (_ahead.get() or {}).get(self)

    def outdate(self) -> None:
        """Whoever changes its rows says so, in case they were read ahead."""
        (_ahead.get() or {}).pop(self, None)


_ahead: ContextVar[dict[Read, Rows] | None] = ContextVar("ahead", default=None)


@contextmanager
def reading_ahead(*reads: Read) -> Iterator[None]:
    """One round trip, whose answers hold inside. It is for the few milliseconds of one request."""
    parameters = [each for read in reads for each in read.parameters]
    (answers,) = fetch(_together(*(read.sql for read in reads)), parameters)
    token = _ahead.set(dict(zip(reads, answers, strict=True)))
    try:
        yield
    finally:
        _ahead.reset(token)


@lru_cache
def _together(*queries: str) -> str:
    return "select " + ", ".join(f"array(select row(found.*) from ({sql}) found)" for sql in queries)


def fetch(sql: str, parameters: Parameters = ()) -> Rows:
    with connection.cursor() as cursor:
        cursor.cursor.format = Format.BINARY
        cursor.execute(sql, parameters)
        rows: Rows = cursor.fetchall()
        return rows


def execute(sql: str, parameters: Parameters | None = None) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
