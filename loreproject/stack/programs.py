"""PostgreSQL, pgvector and Redis, installed once from conda-forge into the cache."""

import asyncio
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from loreproject.stack.errors import StartError

# A data folder opens only with the major version that made it.
POSTGRES_MAJOR = 18
PACKAGES = (f"postgresql {POSTGRES_MAJOR}.*", "pgvector 0.8.*", "redis-server")


def install_programs(cache: Path, say: Callable[[str], None]) -> Path:
    """Return the folder that holds the programs. Only the first call needs the network."""
    prefix = cache / f"programs-pg{POSTGRES_MAJOR}"
    finished = prefix / "installed"
    if not finished.exists():
        with FileLock(cache / "programs.lock"):
            if not finished.exists():
                say("Downloading PostgreSQL, pgvector and Redis (first start only) ...")
                _download(prefix)
                finished.touch()
    return prefix / "bin"


def _download(prefix: Path) -> None:
    import rattler  # 40 MB that only the first start needs

    channel = os.environ.get("LORE_CONDA_CHANNEL") or "conda-forge"

    async def solve_and_install(downloads: Path) -> None:
        gateway, machine = rattler.Gateway(cache_dir=downloads), rattler.VirtualPackage.detect()
        records = await rattler.solve([channel], PACKAGES, gateway=gateway, virtual_packages=machine)
        await rattler.install(records, prefix, cache_dir=downloads, show_progress=sys.stderr.isatty())

    umask = os.umask(0o022)  # under root, another user runs these programs
    try:
        with tempfile.TemporaryDirectory(dir=prefix.parent, ignore_cleanup_errors=True) as downloads:
            asyncio.run(solve_and_install(Path(downloads)))
    except Exception as error:  # rattler's exceptions share no base class
        raise StartError(
            f"Could not download PostgreSQL and Redis from {channel}: {error}\n"
            "Check the network, set LORE_CONDA_CHANNEL to a mirror of conda-forge, "
            "or set DATABASE_URL and REDIS_URL to servers of your own."
        ) from error
    finally:
        os.umask(umask)
