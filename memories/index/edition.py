"""The library's edition, by which a process knows that what it read of the nodes and postings still holds."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from access.acting import acting_person
from common.db.sql import Read, execute, fetch

EDITION = Read("select stamp from memories_edition")
# Random, since a count would come round again after a rollback or a restore.
RENEW = """
insert into memories_edition (id, stamp) values (1, gen_random_uuid())
on conflict (id) do update set stamp = excluded.stamp
"""

Answer = TypeVar("Answer")


def renew_edition() -> None:
    """In the transaction that indexes a node or takes it out. Writers hold the library lock, so none waits here."""
    execute(RENEW)


def once_an_edition(read: Callable[..., Answer], kept: int) -> Callable[..., Answer]:
    """For an answer that changes only with its arguments, the person, or a node being indexed or taken out.

    Answers are kept only where the edition was read ahead. Elsewhere, asking for it would cost as much as they do.
    """

    @lru_cache(kept)
    def remembered(stamp: Hashable, person: int, *arguments: Hashable) -> Answer:
        return read(*arguments)

    def current(*arguments: Hashable) -> Answer:
        stamps = EDITION.rows_ahead()
        return remembered(stamps[0], acting_person(), *arguments) if stamps else read(*arguments)

    return current


def fetch_of_edition(sql: str, parameters: Mapping[str, Any]) -> Sequence[tuple[Any, ...]]:
    """For a few short rows."""
    return _fetch_once(sql, *((name, tuple(v) if isinstance(v, list) else v) for name, v in parameters.items()))


def _fetch(sql: str, *parameters: tuple[str, Hashable]) -> Sequence[tuple[Any, ...]]:
    return tuple(fetch(sql, {name: list(value) if isinstance(value, tuple) else value for name, value in parameters}))


_fetch_once = once_an_edition(_fetch, kept=256)
