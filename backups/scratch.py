"""Working space on disk, so that a restore of any size takes the same memory."""

import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.utils.translation import gettext as _

from common.errors import Conflict


class Scratch:
    """A SQLite database with no name. Its file is private, and goes when this object or the process does."""

    def __init__(self, schema: str) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        with _needing_room():
            self._database.executescript(f"pragma journal_mode = off; {schema}")

    def run(self, sql: str, *parameters: object) -> Iterator[Any]:
        with _needing_room():
            return self._database.execute(sql, parameters)

    def first(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        return next(self.run(sql, *parameters), [None])[0]

    def run_for_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with _needing_room():
            self._database.executemany(sql, rows)


class IdMap:
    def __init__(self) -> None:
        self._scratch = Scratch("create table ids (key text primary key, id integer) without rowid")

    def update(self, pairs: Iterable[tuple[object, int]]) -> None:
        self._scratch.run_for_each("replace into ids values (?, ?)", ((str(key), pk) for key, pk in pairs))

    def get(self, key: object) -> int | None:
        pk: int | None = self._scratch.first("select id from ids where key = ?", str(key))
        return pk


@contextmanager
def _needing_room() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
            raise
        text = _("Cannot unpack the backup into a temporary file (%s). Free some space, or set `TMPDIR`.")
        raise Conflict(text % error) from error
