"""Space that is set aside, so that PostgreSQL can recover from a crash, and answer reads, on a disk that is full."""

import os
import shutil

from loreproject.stack.home import MIN_FREE_BYTES, Home

# Two files of its log and a little more. It is less than MIN_FREE_BYTES, so that giving it up lets no writer in.
RESERVE_MB = 40


def keep_reserve(home: Home) -> bool:
    """Return False while there is no room for it."""
    try:
        if os.environ.get("DATABASE_URL") or _is_whole(home):
            return True
        if shutil.disk_usage(home.root).free < MIN_FREE_BYTES + 2 * RESERVE_MB * 1024**2:
            return False
        with home.reserve_file.open("wb") as file:
            file.writelines([os.urandom(1024**2)] * RESERVE_MB)  # a file system may compress zeros
    except OSError:
        return False
    return True


def spend_reserve_if_full(home: Home) -> None:
    if home.is_full:
        home.reserve_file.unlink(missing_ok=True)


def _is_whole(home: Home) -> bool:
    return home.reserve_file.exists() and home.reserve_file.stat().st_size == RESERVE_MB * 1024**2
