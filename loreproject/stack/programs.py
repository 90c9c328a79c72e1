"""PostgreSQL, pgvector and Redis from conda-forge, in the cache.

An update is a new edition in a folder of its own, so the files of a server that runs never change under it.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from loreproject.stack.errors import StartError
from loreproject.stack.locks import locked

# A data folder opens only with the major version that made it.
POSTGRES_MAJOR = 18
FIRST_FOLDER = f"programs-pg{POSTGRES_MAJOR}"
# The releases that each may move within, as conda writes them.
SERIES = {"postgresql": f"{POSTGRES_MAJOR}.*", "pgvector": "0.8.*", "redis-server": "8.*"}
# Downloads need 40 MB of libraries, which the supervisor would keep for good.
DOWNLOADER = (sys.executable, "-P", "-m", "loreproject.stack.downloads")
CHECK_EVERY_S = 30 * 24 * 3600
EDITIONS_KEPT = 2


@dataclass(frozen=True, order=True)
class Edition:
    cache: Path
    number: int = 0

    @property
    def prefix(self) -> Path:
        return self.cache / (f"{FIRST_FOLDER}.{self.number}" if self.number else FIRST_FOLDER)

    @property
    def mark(self) -> Path:
        """Made last. It is touched by each check for updates, and locked by each server that runs these programs."""
        return self.prefix / "installed"

    @property
    def is_due_for_check(self) -> bool:
        return abs(time.time() - self.mark.stat().st_mtime) >= CHECK_EVERY_S

    def versions(self) -> dict[str, str]:
        packages = (file.name.rsplit("-", 2) for file in self.prefix.glob("conda-meta/*.json"))
        return {name: version for name, version, _build in packages if name in SERIES}


def editions_in(cache: Path) -> list[Edition]:
    """The finished ones, oldest first."""
    suffixes = (mark.parent.suffix[1:] for mark in cache.glob(f"{FIRST_FOLDER}*/installed"))
    return sorted(Edition(cache, int(suffix or 0)) for suffix in suffixes if suffix.isdecimal() or not suffix)


def install_programs(cache: Path, say: Callable[[str], None]) -> Path:
    """Return the folder that holds the newest programs. Only the first call needs the network."""
    if not editions_in(cache):
        say("Downloading PostgreSQL, pgvector and Redis (first start only) ...")
        done = subprocess.run([*DOWNLOADER, "install", cache], stdout=subprocess.PIPE, text=True)
        if done.returncode:
            raise StartError(done.stdout.strip() or "Could not download PostgreSQL and Redis; the cause is above.")
    return editions_in(cache)[-1].prefix / "bin"


@contextmanager
def in_use(programs: Path) -> Iterator[None]:
    with locked(programs.parent / "installed", shared=True):
        yield


def remove_old_editions(cache: Path) -> None:
    for edition in editions_in(cache)[:-EDITIONS_KEPT]:
        with locked(edition.mark, wait=False) as is_unused:
            if is_unused:
                edition.mark.unlink()
                shutil.rmtree(edition.prefix, ignore_errors=True)


def takes_updates() -> bool:
    return os.environ.get("LORE_UPDATE_PROGRAMS", "").strip() != "0"
