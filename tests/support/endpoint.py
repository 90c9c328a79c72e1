"""A model server on loopback that can be told to misbehave."""

import json
import re
import threading
import zlib
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

HANG, DRIP = "hang", "drip"


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


def bag_of_words(text, dimension, salt=""):
    """Texts that share words get close vectors, which is all that a test needs of a model."""
    tokens = re.findall(r"[a-z0-9]+|[^\x00-\x7f]", text.lower()) or [""]
    return sum(np.random.default_rng(zlib.crc32(f"{salt}{token}".encode())).normal(size=dimension) for token in tokens)


class FakeEndpoint:
    """`fault(request)` may return HANG, DRIP, or `(status, body[, headers])`. None gets the ordinary answer."""

    def __init__(self, dimension=64, model="fake", route="/v1/embeddings", fault=None):
        self.dimension, self.model, self.route, self.fault = dimension, model, route, fault
        self.requests = []
        self.salt = ""
        self.closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.endpoint = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    @property
    def settings(self):
        return {
            "embedding.provider": "openai_compatible",
            "embedding.base_url": self.url,
            "embedding.model": self.model,
        }

    @property
    def texts(self):
        return [text for request in self.requests for text in request.body["input"]]

    def rows(self, request):
        vectors = (
            bag_of_words(text, self.dimension, request.body["model"] + self.salt) for text in request.body["input"]
        )
        return [{"index": index, "embedding": vector.round(3).tolist()} for index, vector in enumerate(vectors)]

    def answer(self, request):
        self.requests.append(request)
        if request.path != self.route:
            return 404, {"error": "no such route"}
        return (self.fault and self.fault(request)) or (200, {"data": self.rows(request)})

    def close(self):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        endpoint = self.server.endpoint
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = endpoint.answer(
            Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        )
        with suppress(ConnectionError):
            if answer in (HANG, DRIP):
                self._stall(endpoint, drip=answer == DRIP)
            else:
                self._reply(*answer)

    def _reply(self, status, body, headers=None):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def _stall(self, endpoint, drip):
        fault = endpoint.fault
        if drip:
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n")
        while endpoint.fault is fault and not endpoint.closed.wait(0.05):
            if drip:
                self.wfile.write(b" ")

    def log_message(self, *_):
        pass
