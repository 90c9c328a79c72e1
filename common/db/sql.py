"""Plain SQL, for the index and for the few reads that every prompt makes.

Building a query with the ORM takes longer than PostgreSQL takes to answer a lookup by key.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, NamedTuple, cast

from django.db import DEFAULT_DB_ALIAS, connection, connections

from common.db.backend.base import DatabaseWrapper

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
    return cast("DatabaseWrapper", connections[DEFAULT_DB_ALIAS]).fetch(sql, parameters)


def as_array(values: Iterable[object]) -> str:
    """For a parameter such as `%s::text[]`. psycopg would go through a list item by item, in Python."""
    texts = list(map(str, values))
    escaped = "\0".join(texts).replace("\\", "\\\\").replace('"', '\\"')  # no text in PostgreSQL has a NUL
    return '{"' + escaped.replace("\0", '","', len(texts) - 1) + '"}' if texts else "{}"


def execute(sql: str, parameters: Parameters | None = None) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
