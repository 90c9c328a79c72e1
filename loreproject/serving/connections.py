"""One thread reads and writes all sockets, with waitress. A client that stalls holds a socket and nothing else.

Granian and gunicorn give a thread to a body that drips and to a client that does not read.
"""

import socket
import sys
import time
from contextlib import suppress
from functools import partial
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.server import TcpWSGIServer

from loreproject.serving.admission import may_upload
from loreproject.serving.arrivals import MAX_UPLOAD_BYTES, Arrival

MAX_CONNECTIONS = 256  # each turn of the loop looks at them all
LINGER_S = 10
GRACE_S = 3
TURN_S = 5
READ_BYTES = 64 * 1024
LOOPBACK = ("127.0.0.1", "::1", "::ffff:127.0.0.1")
ADJUSTMENTS = {
    "max_request_header_size": 64 * 1024,
    "max_request_body_size": MAX_UPLOAD_BYTES,
    "recv_bytes": READ_BYTES,
    "inbuf_overflow": 256 * 1024,  # more goes to a temporary file
    "outbuf_high_watermark": sys.maxsize,  # so does a reply that is read slowly, and its thread moves on
    "connection_limit": sys.maxsize,  # at its limit waitress stops accepting; `Server` makes room instead
    "clear_untrusted_proxy_headers": False,  # Django's settings say whether they are believed
    "log_socket_errors": False,
}


class Connection(HTTPChannel):  # type: ignore[misc]
    request: Arrival | None
    _has_unread_input = False

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self.heard_at = time.monotonic()
        super().__init__(*arguments, **options)

    def parser_class(self, adjustments: Adjustments) -> Arrival:
        arrival = Arrival(adjustments, is_local=self.addr[0] in LOOPBACK, ask_admission=self._ask_admission)
        # Else a client could pipeline hundreds of requests, and read none of the replies.
        arrival.connection_close = bool(self.requests)
        return arrival

    def readable(self) -> bool:
        return super().readable() and not (self.request and self.request.awaits_admission)

    def writable(self) -> bool:
        """Not while a lane's thread is sending, or the loop would spin. That thread wakes it if anything is left."""
        if not super().writable() or not self.outbuf_lock.acquire(blocking=False):
            return False
        self.outbuf_lock.release()
        return True

    def handle_read(self) -> None:
        self.heard_at = time.monotonic()
        super().handle_read()

    def handle_write(self) -> None:
        self.heard_at = time.monotonic()
        super().handle_write()

    def service(self) -> None:
        self._has_unread_input = self.requests[0].is_withheld or bool(self.requests[0].error)
        super().service()

    def handle_close(self) -> None:
        if self._has_unread_input and self.socket:
            self._has_unread_input = False
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
                Lingering(self.socket.dup(), self._map)
        if self.request:
            self.request.close()
        super().handle_close()

    def _ask_admission(self, arrival: Arrival) -> None:
        def ask() -> None:  # in a lane, since it needs the database
            is_admitted = False
            try:
                is_admitted = may_upload(arrival.path, arrival.headers)
            finally:
                self.server.trigger.pull_trigger(partial(self._go_on, arrival, is_admitted))

        arrival.lane.submit(ask)

    def _go_on(self, arrival: Arrival, is_admitted: bool) -> None:
        arrival.awaits_admission, arrival.is_admitted = False, is_admitted
        if not is_admitted and self.connected and self.request is arrival:
            arrival.withhold()
            self.received(b"\n")  # it takes no more input, but waitress now sees that it is complete


class Lingering(wasyncore.dispatcher):  # type: ignore[misc]
    """Discards the rest of a refused request. Closing on it would reset the connection, and lose the refusal."""

    connected = True
    requests = ()

    def __init__(self, sock: socket.socket, sockets: dict[int, Any]) -> None:
        super().__init__(sock, sockets)
        self.heard_at = time.monotonic()

    def readable(self) -> bool:
        if time.monotonic() > self.heard_at + LINGER_S:
            self.close()
        return self.connected

    def writable(self) -> bool:
        return False

    def handle_read(self) -> None:
        self.recv(READ_BYTES)

    def handle_close(self) -> None:
        self.close()


class Server(TcpWSGIServer):  # type: ignore[misc]
    channel_class = Connection

    def __init__(self, application: WSGIApplication, listener: socket.socket) -> None:
        self._is_stopping = False
        super().__init__(
            application,
            _sock=listener,
            bind_socket=False,
            sockinfo=(listener.family, listener.type, listener.proto, listener.getsockname()),
            dispatcher=self,  # so that it starts no threads of its own
            adj=Adjustments(**ADJUSTMENTS),
        )

    def add_task(self, connection: Connection) -> None:
        connection.requests[0].lane.submit(connection.service)

    def handle_accept(self) -> None:
        super().handle_accept()  # first, or it could get the closed socket's number, and that one's pending event
        if len(self._map) > MAX_CONNECTIONS:
            unserved = [client for client in self._clients() if not client.requests]
            if len(unserved) > MAX_CONNECTIONS // 2:  # else it is the server that is slow, and not its clients
                min(unserved, key=lambda client: client.heard_at).handle_close()

    def run(self) -> None:
        """Until `stop`. Requests that have arrived then get a moment to be answered."""
        while not self._is_stopping:
            wasyncore.poll2(TURN_S, self._map)
        wasyncore.dispatcher.close(self)  # only the listener
        ends_at = time.monotonic() + GRACE_S
        while time.monotonic() < ends_at and any(client.requests or client.writable() for client in self._clients()):
            wasyncore.poll2(0.05, self._map)

    def stop(self) -> None:
        """For a signal's handler, so it takes no lock."""
        self._is_stopping = True
        self.trigger._physical_pull()

    def _clients(self) -> list[Connection | Lingering]:
        return [client for client in self._map.values() if isinstance(client, Connection | Lingering)]
