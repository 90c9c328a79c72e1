"""Calls that this process makes later, on one thread that sleeps until the next is due.

It counts on the monotonic clock, so setting the time moves nothing. A call is its own key: asking for it again only
moves it. So pass the same function, or an equal one, and keep it short, since the others wait for it.
"""

import logging
import math
import threading
import time
from collections.abc import Callable

logger = logging.getLogger(__name__)

Call = Callable[[], object]


class Timetable:
    def __init__(self) -> None:
        self._due: dict[Call, float] = {}
        self._wakes_at = math.inf
        self._changed = threading.Condition()
        self._calling = threading.Lock()
        self._thread: threading.Thread | None = None

    def within(self, seconds: float, call: Call) -> None:
        """Unless it is due sooner already, so a burst of these makes one call."""
        with self._changed:
            self._set(call, min(self._due.get(call, math.inf), time.monotonic() + seconds))

    def after_quiet(self, seconds: float, call: Call) -> None:
        """Once nobody has asked for it for this long."""
        with self._changed:
            self._set(call, time.monotonic() + seconds)

    def drop(self, call: Call) -> None:
        with self._changed:
            self._due.pop(call, None)

    def take_all(self) -> list[Call]:
        """Waits for the call that is under way, and hands over the rest, soonest first."""
        with self._calling, self._changed:
            calls = sorted(self._due, key=self._due.__getitem__)
            self._due.clear()
        return calls

    def _set(self, call: Call, at: float) -> None:
        if at < self._wakes_at:
            self._wakes_at = at
            self._changed.notify()
        self._due[call] = at
        if not (self._thread and self._thread.is_alive()):  # a fork leaves threads behind
            self._thread = threading.Thread(target=self._call_forever, name="timetable", daemon=True)
            self._thread.start()

    def _call_forever(self) -> None:
        while True:
            with self._changed:
                # Even for a call that was dropped: those that are asked for until then need not wake this thread.
                while (wait_s := self._wakes_at - time.monotonic()) > 0:
                    self._changed.wait(wait_s if wait_s < math.inf else None)
            with self._calling:
                try:
                    if call := self._take_due():
                        call()
                except Exception:  # the other calls must still be made
                    logger.exception("A timed call failed.")
            with self._changed:
                self._wakes_at = min(self._due.values(), default=math.inf)

    def _take_due(self) -> Call | None:
        with self._changed:
            call = min(self._due, key=self._due.__getitem__, default=None)
            if call is None or self._due[call] > time.monotonic():
                return None
            del self._due[call]
            return call


timetable = Timetable()
