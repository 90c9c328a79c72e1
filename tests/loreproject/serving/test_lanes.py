import threading
from queue import SimpleQueue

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
