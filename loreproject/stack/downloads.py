"""Downloads the first edition of the programs, or a later one. `lore up` runs this as a process of its own."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from loreproject.stack.home import is_root
from loreproject.stack.locks import locked
from loreproject.stack.programs import SERIES, Edition, editions_in, remove_old_editions

NEEDED_BYTES = 1024**3  # an update must never be what fills the disk
TRIAL_TIMEOUT_S = 300
TRIAL_SQL = (
    "create extension vector; create table trial as select '[1,2]'::halfvec(2) as vector; "
    "create index on trial using hnsw (vector halfvec_ip_ops)\n"
)


def install(cache: Path) -> None:
    with locked(cache / "programs.lock"):
        if not editions_in(cache):
            _download(first := Edition(cache), {})
            first.mark.touch()


def update(cache: Path) -> Edition | None:
    """If a check is due and finds later releases, return them. The next start uses them."""
    with locked(cache / "programs.lock"):
        remove_old_editions(cache)
        present = editions_in(cache)[-1]
        if not present.is_due_for_check or shutil.disk_usage(cache).free < NEEDED_BYTES:
            return None
        later = Edition(cache, present.number + 1)
        try:
            if _download(later, present.versions()):
                present.mark.touch()  # a release that fails its trial is not downloaded again every day
                _try_out(later)
                later.mark.touch()
                return later
            present.mark.touch()
            return None
        finally:
            if not later.mark.exists():
                shutil.rmtree(later.prefix, ignore_errors=True)


def _channel() -> str:
    return os.environ.get("LORE_CONDA_CHANNEL") or "conda-forge"


def _download(edition: Edition, present: dict[str, str]) -> bool:
    """Return False, having installed nothing, if the channel has no later versions than those present."""
    import rattler  # slow, and most runs find that no check is due

    # Whichever major version of Redis was installed stays.
    series = SERIES | {name: f"{version.split('.')[0]}.*" for name, version in present.items() if "redis" in name}
    specs = [f"{name} {series[name]},>={present.get(name, 0)}" for name in series]

    async def solve_and_install(downloads: Path) -> bool:
        gateway, machine = rattler.Gateway(cache_dir=downloads), rattler.VirtualPackage.detect()
        records = await rattler.solve([_channel()], specs, gateway=gateway, virtual_packages=machine)
        if present and present.items() <= {(record.name.normalized, str(record.version)) for record in records}:
            return False
        shutil.rmtree(edition.prefix, ignore_errors=True)  # of a download that was cut short
        await rattler.install(
            records, edition.prefix, cache_dir=downloads, show_progress=sys.stderr.isatty() and not present
        )
        return True

    downloads = edition.cache / "programs-download"  # by one name, so that the next run clears what a killed one left
    try:
        return asyncio.run(solve_and_install(downloads))
    finally:
        shutil.rmtree(downloads, ignore_errors=True)


def _try_out(edition: Edition) -> None:
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        user = "nobody" if is_root() else None
        if user:
            shutil.chown(folder, user)
        for program, *arguments in (
            ("redis-server", "--version"),
            ("initdb", "--no-sync", folder),
            ("postgres", "--single", "-D", folder, "-c", "exit_on_error=on", "postgres"),
        ):
            subprocess.run(
                [edition.prefix / "bin" / program, *arguments],
                input=TRIAL_SQL.encode(),
                cwd=folder,
                env={"LC_ALL": "C"},
                user=user,
                capture_output=True,
                check=True,
                timeout=TRIAL_TIMEOUT_S,
            )


def main(action: str, cache: Path) -> int:
    os.umask(0o022)  # under root, another user runs these programs
    try:
        if action == "install":
            install(cache)
        elif later := update(cache):
            versions = ", ".join(f"{name} {version}" for name, version in sorted(later.versions().items()))
            print(f"Downloaded {versions}. The next start of `lore up` uses them.")
    except Exception as error:  # rattler's exceptions share no base class
        if action == "install":
            print(
                f"Could not download PostgreSQL and Redis from {_channel()}: {error}\n"
                "Check the network, set LORE_CONDA_CHANNEL to a mirror of conda-forge, "
                "or set DATABASE_URL and REDIS_URL to servers of your own."
            )
        else:
            cause = str(error).strip().partition("\n")[0]
            print(f"Could not update PostgreSQL and Redis from {_channel()}, so the present ones stay: {cause}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
