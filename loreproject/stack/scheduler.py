"""When a worker sweeps: rarely, and whenever a cue may have been lost. Every worker does, so none is special."""

import time

from common.jobs import sweep
from common.timetable import timetable

SWEEP_EVERY_S = 300
WATCH_CLOCK_EVERY_S = 20
MAX_DRIFT_S = 5


class Sweeper:
    def __init__(self) -> None:
        self._offset_s = _clock_offset_s()

    def sweep(self) -> None:
        timetable.after_quiet(SWEEP_EVERY_S, self.sweep)
        timetable.within(WATCH_CLOCK_EVERY_S, self.watch_clock)
        sweep()

    def watch_clock(self) -> None:
        """The monotonic clock stands still in a suspend, during which a backup or a retry may have become due."""
        timetable.within(WATCH_CLOCK_EVERY_S, self.watch_clock)
        before, self._offset_s = self._offset_s, _clock_offset_s()
        if abs(self._offset_s - before) > MAX_DRIFT_S:
            self.sweep()


def _clock_offset_s() -> float:
    return time.time() - time.monotonic()
