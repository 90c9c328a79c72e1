import socket
import threading

import pytest
from django.core.wsgi import get_wsgi_application

from loreproject.serving import admission
from loreproject.serving.connections import Server
from loreproject.serving.lanes import Lane
from tests.support.stack import LiveApi, eventually

LANES = ("READING", "WRITING", "CONSOLE")


@pytest.fixture
def live(api, monkeypatch):
    """The real server on the test's database. Its threads end at once, so that no connection outlives the test."""
    for name in LANES:
        monkeypatch.setattr(admission, name, Lane("lane", getattr(admission, name).most_threads, idle_s=0.02))
    server = Server(get_wsgi_application(), socket.create_server(("127.0.0.1", 0), backlog=1024))
    live = LiveApi(f"http://127.0.0.1:{server.effective_port}", api.token)
    live.address, live.server = ("127.0.0.1", int(server.effective_port)), server
    loop = threading.Thread(target=server.run)
    loop.start()
    yield live
    live.http.close()
    server.stop()
    loop.join()
    for each in list(server._map.values()):
        each.close()
    eventually(lambda: all(thread.name != "lane" for thread in threading.enumerate()))
