"""The life of the web server's process: listen, load, serve, and stop within seconds."""

import logging
import os
import resource
import signal
import socket
from collections.abc import Callable
from typing import NoReturn
from wsgiref.types import WSGIApplication

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
OPEN_FILES = 4096  # macOS starts with 256, and each connection may have a file for its body and one for its reply


def serve(host: str, port: int, load: Callable[[], WSGIApplication]) -> NoReturn:
    """It listens before it loads, so a prompt that comes during a restart waits rather than fails."""
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: os._exit(0))
    _allow_open_files()
    listener = socket.create_server(
        (host, port),
        family=socket.AF_INET6 if ":" in host else socket.AF_INET,
        backlog=1024,
        dualstack_ipv6=host == "::" and socket.has_dualstack_ipv6(),
    )
    application = load()
    from loreproject.serving.connections import Server  # needs Django set up

    server = Server(application, listener)
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: server.stop())
    server.run()
    logging.shutdown()
    os._exit(0)  # a request that is still running may be inside the model, which an orderly exit would unload


def _allow_open_files() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < OPEN_FILES:
        resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES if hard < 0 else min(OPEN_FILES, hard), hard))
