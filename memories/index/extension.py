"""The version of pgvector, and what its changelog says is wrong with it."""

from typing import NamedTuple

from django.db import transaction

from common.db.sql import execute, fetch
from memories.index.graphs import distrust_graphs
from memories.index.models import Space

VERSIONS_SQL = "select installed_version, default_version from pg_available_extensions where name = 'vector'"
OLDEST = "0.8.0"
SOUND_GRAPHS_SINCE = "0.8.3"
# Only those of HNSW, by the release that fixed each.
FAULTS = {
    "0.8.2": "a buffer overflow when an index is built in parallel",
    SOUND_GRAPHS_SINCE: "vacuuming may corrupt an index",
    "0.8.4": "vacuuming, and writes during it, may fail",
}


class Pgvector(NamedTuple):
    registered: str  # in this database
    running: str  # the library, which is where the faults are

    @property
    def is_too_old(self) -> bool:
        return _numbers(self.registered) < _numbers(OLDEST)

    @property
    def awaits_update(self) -> bool:
        return _numbers(self.registered) < _numbers(self.running)

    @property
    def faults(self) -> list[str]:
        return [fault for fixed_in, fault in FAULTS.items() if _numbers(self.running) < _numbers(fixed_in)]


def pgvector() -> Pgvector:
    return Pgvector(*fetch(VERSIONS_SQL)[0])


@transaction.atomic
def update_pgvector() -> Pgvector | None:
    """Return the versions as they were, if it did anything. Graphs that the old one may have damaged are rebuilt."""
    before = pgvector()
    if not before.awaits_update:
        return None
    execute("alter extension vector update")
    if _numbers(before.registered) < _numbers(SOUND_GRAPHS_SINCE) <= _numbers(before.running):
        for space in Space.objects.only("pk"):
            distrust_graphs(space)
    return before


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdecimal()]
