"""Plain SQL, for the index and for the few reads that every prompt makes.

Building a query with the ORM takes longer than PostgreSQL takes to answer a lookup by key.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import connection
from psycopg.pq import Format

Parameters = Sequence[Any] | Mapping[str, Any]


def fetch(sql: str, parameters: Parameters = ()) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.cursor.format = Format.BINARY
        cursor.execute(sql, parameters)
        rows: list[tuple[Any, ...]] = cursor.fetchall()
        return rows


def execute(sql: str, parameters: Parameters | None = None) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
