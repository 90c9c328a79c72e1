import socket
import threading
import time
from contextlib import ExitStack, contextmanager

import pytest
from django.http import StreamingHttpResponse

from agents.api import GuidanceApi
from loreproject.serving import connections
from tests.support.stack import eventually

STALLS = {
    "idle": b"",
    "half a header": b"POST /api/lifecycle/event HTTP/1.1\r\nHo",
    "half a body": b"POST /api/lifecycle/event HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer secret\r\n"
    b"Content-Length: 99\r\n\r\n{",
    "half a chunk": b"POST /api/lifecycle/event HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n9\r\n{",
}


@contextmanager
def stalled(live, sent, count):
    with ExitStack() as stack:
        clients = [stack.enter_context(socket.create_connection(live.address, timeout=30)) for _ in range(count)]
        for client in clients:
            client.sendall(sent)
        yield clients


@pytest.mark.parametrize("stall", STALLS)
def test_a_prompt_is_answered_beside_stalled_clients(live, stall):
    with stalled(live, STALLS[stall], 64):
        assert live.event("prompt.submit", prompt="Is anyone there?")["ok"]


def test_a_client_that_does_not_read_holds_no_thread(live, monkeypatch):
    sent = []

    def download():
        yield from [b"x" * 2**20] * 20
        sent.append(True)

    monkeypatch.setattr(GuidanceApi, "get", lambda *_: StreamingHttpResponse(download()))
    request = b"GET /api/lifecycle/guidance HTTP/1.0\r\nAuthorization: Bearer secret\r\n\r\n"
    with stalled(live, request, 1) as (client,):
        eventually(lambda: sent)
        assert client.makefile("rb").read().endswith(b"\r\n\r\n" + b"x" * 20 * 2**20)


def test_the_loop_rests_while_a_lane_is_sending(live, monkeypatch):
    send, handle_write, attempts = connections.Connection.send, connections.Connection.handle_write, []

    def send_slowly(connection, *arguments, **options):
        if threading.current_thread().name == "lane":
            live.server.pull_trigger()  # as any other client would
            time.sleep(0.05)
        return send(connection, *arguments, **options)

    monkeypatch.setattr(connections.Connection, "send", send_slowly)
    monkeypatch.setattr(connections.Connection, "handle_write", lambda self: attempts.append(handle_write(self)))
    assert live.event("prompt.submit", prompt="Is anyone there?")["ok"]
    assert attempts == []


def test_the_longest_stalled_client_makes_room_for_a_new_one(live, monkeypatch):
    monkeypatch.setattr(connections, "MAX_CONNECTIONS", 8)
    with stalled(live, b"", 20) as clients:
        assert live.event("prompt.submit", prompt="Is anyone there?")["ok"]
        assert clients[0].recv(1) == b""


def test_pipelined_requests_cannot_pile_up_replies(live):
    with stalled(live, b"GET /api/nothing HTTP/1.1\r\nHost: a\r\n\r\n" * 50, 1) as (client,):
        assert client.makefile("rb").read().count(b"HTTP/1.1 404") == 2
