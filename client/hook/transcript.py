"""What a host's transcript says that its events do not. Of its text only the last answer leaves the hook."""

import mmap

from client.hook import quick_json

RECENT_BYTES = 4_000_000


def last_compaction(transcript: str, record: bytes) -> str:
    """Its place in the file, which only grows. It is blank if there was none, or if there is no transcript to read."""
    place, _ = _last_line_with(record, transcript)
    return str(place) if place >= 0 else ""


def has_failed(transcript: str, call_id: str) -> bool | None:
    """Codex gives a hook no exit code, but has just recorded it. None if it has not."""
    _, line = _last_line_with(f'"CommandExecution","id":"{call_id}"'.encode(), transcript, RECENT_BYTES)
    try:
        return bool(int(quick_json.loads(line)["payload"]["item"]["exit_code"])) if line else None
    except (ValueError, LookupError, TypeError):
        return None


def last_answer(transcript: str, record: bytes) -> str:
    _, line = _last_line_with(record, transcript, RECENT_BYTES)
    try:
        return str(quick_json.loads(line)["data"]["content"])
    except (ValueError, LookupError, TypeError):
        return ""


def _last_line_with(mark: bytes, transcript: str, within_bytes: int | None = None) -> tuple[int, bytes]:
    """The place of the mark, or -1, and its line."""
    try:
        with open(transcript, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            if (place := data.rfind(mark, -within_bytes if within_bytes else 0)) >= 0:
                data.seek(data.rfind(b"\n", 0, place) + 1)
                return place, data.readline()
    except (OSError, ValueError):  # an empty file cannot be mapped
        pass
    return -1, b""
