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

# Counted from a request's arrival, so a long queue of writers gives up together rather than one after another.
LOCK_WAIT_S = 10
LEAST_LOCK_WAIT_S = 0.25  # enough for its turn in a queue that moves
IDLE_S = 20


class Lane:
    """Threads are made when needed, and end when idle, since each has a process of PostgreSQL.

    The one that worked last works next. Its connection has the statements prepared, and the others can go.
    """

    def __init__(self, name: str, most_threads: int, kept_threads: int = 0, idle_s: float = IDLE_S) -> None:
        self._name, self.most_threads, self._kept_threads, self._idle_s = name, most_threads, kept_threads, idle_s
        self._lock = threading.Lock()
        self._threads = 0
        self._waiting: deque[tuple[Job, float]] = deque()
        self._idle: list[SimpleQueue[tuple[Job, float]]] = []

    def submit(self, job: Job) -> None:
        arrival = job, time.monotonic()
        with self._lock:
            if self._idle:
                self._idle.pop().put(arrival)
            elif self._threads < self.most_threads:
                threading.Thread(target=self._work, args=[arrival], name=self._name, daemon=True).start()
                self._threads += 1
            else:
                self._waiting.append(arrival)

    def _work(self, arrival: tuple[Job, float] | None) -> None:
        inbox: SimpleQueue[tuple[Job, float]] = SimpleQueue()
        while arrival:
            self._run(*arrival)
            arrival = self._next(inbox)
        connections.close_all()

    def _run(self, job: Job, arrived_at: float) -> None:
        try:
            with waiting_at_most(max(arrived_at + LOCK_WAIT_S - time.monotonic(), LEAST_LOCK_WAIT_S)):
                job()
        except BaseException:  # even SystemExit, or the lane would be a thread short for good
            logger.exception("A request failed outside Django")

    def _next(self, inbox: SimpleQueue[tuple[Job, float]]) -> tuple[Job, float] | None:
        with self._lock:
            if self._waiting:
                return self._waiting.popleft()
            self._idle.append(inbox)
        while True:
            try:
                return inbox.get(timeout=self._idle_s)
            except Empty:
                with self._lock:
                    if inbox in self._idle and self._threads > self._kept_threads:
                        self._idle.remove(inbox)
                        self._threads -= 1
                        return None
