import threading
import time
from queue import SimpleQueue
from types import SimpleNamespace

from loreproject.serving import lanes
from loreproject.serving.lanes import Lane
from tests.support.stack import eventually


def threads_of(name):
    return [thread for thread in threading.enumerate() if thread.name == name]


def test_a_lane_grows_to_its_limit_does_every_job_and_shrinks_again():
    lane, done, go = Lane("growing", 3, kept_threads=1, idle_s=0.05), SimpleQueue(), threading.Event()
    for number in range(50):
        lane.submit(lambda number=number: go.wait() and done.put(number))
    assert len(threads_of("growing")) == 3
    go.set()
    assert sorted(done.get(timeout=30) for _ in range(50)) == list(range(50))
    eventually(lambda: len(threads_of("growing")) == 1)


def test_a_job_that_fails_costs_no_thread():
    lane, done = Lane("failing", 1, idle_s=0.05), threading.Event()
    lane.submit(lambda: 1 / 0)
    lane.submit(done.set)
    assert done.wait(30)


def test_only_a_few_jobs_run_at_once_until_they_stall(monkeypatch):
    monkeypatch.setattr(lanes, "STALLED_S", 0.01)
    monkeypatch.setattr(lanes, "time", clock := SimpleNamespace(monotonic=lambda: 0))
    lane, go = Lane("taking turns", 12, idle_s=0.05), threading.Event()
    for _ in range(12):
        lane.submit(go.wait)
    assert len(threads_of("taking turns")) == lanes.AT_ONCE
    clock.monotonic = time.monotonic
    eventually(lambda: len(threads_of("taking turns")) == 12)
    go.set()
