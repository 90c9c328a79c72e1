"""What a host's transcript says that its events do not. None of its text leaves the hook."""

import mmap
from pathlib import Path


def last_compaction(transcript: str, record: bytes) -> str:
    """Its place in the file, which only grows. It is blank if there was none, or if there is no transcript to read."""
    try:
        with Path(transcript).open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            place = data.rfind(record)
    except (OSError, ValueError):  # an empty file cannot be mapped
        return ""
    return str(place) if place >= 0 else ""
