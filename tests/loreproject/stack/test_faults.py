"""Things break under a real stack while writers and prompts keep going. Nothing is lost, and nobody steps in."""

import signal
from contextlib import contextmanager

import pytest
import redis

from providers.embedders.base import DEFAULT_MODEL
from tests.support.endpoint import DRIP, HANG, FakeEndpoint
from tests.support.stack import Stack, eventually, survivors
from tests.support.traffic import NO_ANSWER, Traffic

DEADLINE_S, MAX_OVERRUN_S = 1.0, 0.1
INDEX = (
    "select node_id, kind, digest, vector::text from memories_viewvector vector join memories_space space "
    "on space.id = space_id where state = 'serving' order by 1, 2, 3",
    "select * from memories_posting order by 1, 2, 3",
    "select * from memories_termcount order by 1",
)


@pytest.fixture(scope="module")
def stack():
    with Stack() as stack:
        stack.start().api.configure({"recall.safety.timeout_ms": int(DEADLINE_S * 1000)})
        yield stack


@pytest.fixture(scope="module")
def shared_endpoint():
    endpoint = FakeEndpoint()
    yield endpoint
    endpoint.close()


def use(stack, settings):
    stack.api.configure(settings)
    eventually(lambda: stack.api.is_healthy() and stack.api.index()["model"] == settings["embedding.model"])


@pytest.fixture
def local(stack):
    use(stack, {"embedding.provider": "local", "embedding.model": DEFAULT_MODEL})


@pytest.fixture
def remote(stack, shared_endpoint):
    shared_endpoint.fault = None
    use(stack, shared_endpoint.settings)
    return shared_endpoint


@contextmanager
def surviving(stack, *tolerated):
    """Run traffic around a fault, then check all that must hold afterwards."""
    with Traffic(stack) as traffic:
        yield traffic
        traffic.go_on()
    assert {prompt.status for prompt in traffic.prompts} | traffic.write_statuses <= {200, *tolerated}
    if NO_ANSWER not in tolerated:  # a web server that is starting lets connections queue
        assert max(prompt.took_s for prompt in traffic.prompts) < DEADLINE_S + MAX_OVERRUN_S

    eventually(stack.api.is_healthy)
    lost = {uri for uri, contents in traffic.acknowledged.items() if stack.api.read(uri)["content"] not in contents}
    assert lost == set()
    index = [stack.query(sql) for sql in INDEX]
    stack.api.ok("POST", "/browse/recall/rebuild")
    eventually(stack.api.is_healthy)
    assert all(index)
    assert [stack.query(sql) for sql in INDEX] == index


def test_the_worker_is_killed_in_the_middle_of_a_batch(stack, local):
    with surviving(stack):
        stack.api.create("notes://long", " ".join(f"Sentence number {n} is about topic {n}." for n in range(1000)))
        eventually(lambda: stack.query("select 1 from pg_locks where locktype = 'advisory' and classid = 18904"))
        stack.service("worker").kill()
        assert stack.api.index()["pending"]
    stack.api.node("DELETE", "notes://long")


def test_the_web_server_is_killed(stack, local):
    with surviving(stack, NO_ANSWER):
        web = stack.service("web")
        web.kill()
        eventually(lambda: not survivors([web]))


def test_postgresql_is_killed(stack, local):
    with surviving(stack, 503) as traffic:
        stack.process.send_signal(signal.SIGSTOP)  # so that it stays down for a while
        try:
            stack.service("postgres").kill()
            eventually(lambda: sum(prompt.status == 503 for prompt in traffic.prompts) > 5)
            assert stack.api.send("GET", "/health").status_code == 503
        finally:
            stack.process.send_signal(signal.SIGCONT)


def test_lore_up_is_killed_and_started_again(stack, local):
    with surviving(stack, NO_ANSWER, 503):
        orphans = stack.descendants()
        stack.process.kill()
        stack.process.wait()
        stack.start()
        assert survivors(orphans) == []


def test_a_stopped_worker_is_noticed_and_its_successor_needs_no_message(stack, local):
    def worker():
        return stack.api.ok("GET", "/health")["worker"]

    eventually(lambda: worker() == "running")
    stack.process.send_signal(signal.SIGSTOP)
    try:
        stack.service("worker").kill()
        eventually(lambda: worker() == "stopped")
        stack.query("update memories_storedterms set recipe = 0 returning 1")
        assert "It runs no jobs" in stack.lore("doctor", status=1)
        with redis.Redis(unix_socket_path=str(stack.home.redis_socket)) as broker:
            broker.flushall()
    finally:
        stack.process.send_signal(signal.SIGCONT)
    eventually(lambda: stack.api.is_healthy() and worker() == "running")


def test_redis_is_flushed(stack, local):
    with surviving(stack) as traffic, redis.Redis(unix_socket_path=str(stack.home.redis_socket)) as broker:
        for _ in range(3):
            assert broker.flushall()
            traffic.go_on(2)


def test_redis_is_frozen_and_then_stopped(stack, local):
    with surviving(stack) as traffic:
        stack.service("redis").suspend()
        traffic.go_on()
        stack.process.send_signal(signal.SIGSTOP)
        try:
            stack.service("redis").kill()
            traffic.go_on(20)
        finally:
            stack.process.send_signal(signal.SIGCONT)


ENDPOINT_FAULTS = {
    "down": lambda request: (503, b"no upstream"),
    "hanging": lambda request: HANG,
    "dripping": lambda request: DRIP,
    "garbage": lambda request: (200, b"\xff\x00<html>"),
    "nan": lambda request: (200, {"data": [{"embedding": [float("nan")] * 64} for _ in request.body["input"]]}),
}


@pytest.mark.parametrize("fault", ENDPOINT_FAULTS)
def test_the_endpoint_misbehaves(stack, remote, fault):
    with surviving(stack) as traffic:
        remote.fault = ENDPOINT_FAULTS[fault]
        traffic.go_on(15)
        health = stack.api.ok("GET", "/health")
        assert (health["status"], health["index"]["pending"] > 0) == ("degraded", True)
        remote.fault = None


def test_the_model_is_changed_twice_in_quick_succession(stack, remote, new_endpoint):
    second, third = new_endpoint(model="second", dimension=96), new_endpoint(model="third", dimension=96)
    with surviving(stack):
        stack.api.configure(second.settings)
        eventually(lambda: second.requests)
        stack.api.configure(third.settings)
    assert stack.api.index()["model"] == "third"
    assert eventually(lambda: stack.query("select count(*) from memories_space") == [(1,)])


def test_a_slow_job_races_a_newer_edit(stack, remote):
    editor = stack.client()

    def edit_meanwhile(request):
        if "The older text." in request.body["input"]:
            editor.update("notes://raced", content="The newer text.")

    with surviving(stack):
        remote.fault = edit_meanwhile
        stack.api.create("notes://raced", "The older text.")
        eventually(lambda: "The newer text." in remote.texts)
