"""Giving memory that is no longer used back to the system."""

import ctypes
import gc

from common.timetable import timetable

QUIET_S = 10

_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # only glibc has it


def release_freed_memory() -> None:
    """glibc keeps the holes that loading the model, or a large request, leaves."""
    gc.collect()  # an idle process makes no new objects, so it would never look for cycles
    if _malloc_trim:
        _malloc_trim(0)


def release_when_quiet(**_signal: object) -> None:
    timetable.after_quiet(QUIET_S, release_freed_memory)
