"""The threads that answer requests. Each kind of request has its own, so that one kind cannot starve another."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from queue import Empty, SimpleQueue

from django.db import connections

from common.db.locks import waiting_at_most

logger = logging.getLogger(__name__)

Job = Callable[[], None]
Inbox = SimpleQueue[tuple[Job, float]]  # a thread's next job, and when that arrived

# Counted from a request's arrival, so a long queue of writers gives up together rather than one after another.
LOCK_WAIT_S = 10
LEAST_LOCK_WAIT_S = 0.25  # enough for its turn in a queue that moves
IDLE_S = 20
# Python runs one thread at a time, and about half of a recall is Python. With eight at once, the switching between
# them cost a quarter of the prompts a second.
AT_ONCE = 3
STALLED_S = 0.06  # a job that takes longer is probably waiting, as for an endpoint, and gives up its place


class Lane:
    """Threads are made when needed, and end when idle, since each has a process of PostgreSQL.

    The one that worked last works next. Its connection has the statements prepared, and the others can go.
    """

    def __init__(self, name: str, most_threads: int, kept_threads: int = 0, idle_s: float = IDLE_S) -> None:
        self._name, self.most_threads, self._kept_threads, self._idle_s = name, most_threads, kept_threads, idle_s
        self._lock = threading.Lock()
        self._waiting: deque[tuple[Job, float]] = deque()
        self._idle: list[Inbox] = []
        self._busy_since: dict[Inbox, float] = {}
        self._will_look_again = False

    def submit(self, job: Job) -> None:
        with self._lock:
            self._waiting.append((job, time.monotonic()))
            self._hand_out()

    def _hand_out(self) -> None:
        while self._waiting and len(self._busy_since) < self.most_threads:
            now = time.monotonic()
            if sum(now - since < STALLED_S for since in self._busy_since.values()) >= AT_ONCE:
                if not self._will_look_again:
                    threading.Timer(STALLED_S, self._look_again).start()
                    self._will_look_again = True
                return
            inbox = self._idle.pop() if self._idle else self._new_thread()
            self._busy_since[inbox] = now
            inbox.put(self._waiting.popleft())

    def _look_again(self) -> None:
        with self._lock:
            self._will_look_again = False
            self._hand_out()

    def _new_thread(self) -> Inbox:
        inbox: Inbox = SimpleQueue()
        threading.Thread(target=self._work, args=[inbox], name=self._name, daemon=True).start()
        return inbox

    def _work(self, inbox: Inbox) -> None:
        while arrival := self._next(inbox):
            self._run(*arrival)
            with self._lock:
                del self._busy_since[inbox]
                self._idle.append(inbox)
                self._hand_out()
        connections.close_all()

    def _run(self, job: Job, arrived_at: float) -> None:
        try:
            with waiting_at_most(max(arrived_at + LOCK_WAIT_S - time.monotonic(), LEAST_LOCK_WAIT_S)):
                job()
        except BaseException:  # even SystemExit, or the lane would be a thread short for good
            logger.exception("A request failed outside Django")

    def _next(self, inbox: Inbox) -> tuple[Job, float] | None:
        while True:
            try:
                return inbox.get(timeout=self._idle_s)
            except Empty:
                with self._lock:
                    if inbox in self._idle and len(self._idle) + len(self._busy_since) > self._kept_threads:
                        self._idle.remove(inbox)
                        return None
