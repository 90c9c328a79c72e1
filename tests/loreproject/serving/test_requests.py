import json
import socket
from http.client import HTTPConnection

import pytest
from django.conf import settings
from django.http import JsonResponse

from agents.api import GuidanceApi
from tests.support.api import refused

MB = 1024**2
TOKEN = {"Authorization": "Bearer secret"}


def first_line(live, head):
    with socket.create_connection(live.address, timeout=30) as client:
        client.sendall(head.encode() + b"\r\nHost: memory_server:18901\r\n\r\n")
        return client.makefile("rb").readline().decode()


def test_a_chunked_body_is_read_and_an_endless_one_refused(live):
    def put(chunks):
        return live.http.put("/api/browse/node?domain=notes&path=chunked", content=iter(chunks), headers=TOKEN)

    live.create("notes://chunked")
    assert put([b'{"content":', b'"In pieces."}']).status_code == 200
    assert live.read("notes://chunked")["content"] == "In pieces."
    for count in (21, 100):
        assert "2 MB" in refused(put([b" " * 100_000] * count), 413)


@pytest.mark.parametrize(
    ("route", "header", "size", "status"),
    [
        ("/api/browse/recall", "Authorization: Bearer secret", 3 * MB, 413),
        ("/api/browse/recall", "Authorization: Bearer secret", 5000 * MB, 413),
        ("/api/browse/recall", "Authorization: Bearer wrong", 3 * MB, 401),
        ("/api/backup", "Authorization: Bearer wrong", 200 * MB, 401),
        ("/api/backup", "Authorization: Bearer secret", 5000 * MB, 413),
        ("/memories/import", "Content-Type: multipart/form-data; boundary=b", 200 * MB, 403),
    ],
)
def test_a_large_body_is_refused_before_it_is_sent(live, route, header, size, status):
    assert f" {status} " in first_line(live, f"POST {route} HTTP/1.1\r\n{header}\r\nContent-Length: {size}")


def test_a_client_that_sends_everything_before_it_reads_gets_the_refusal(live):
    client = HTTPConnection(*live.address, timeout=30)
    client.request("POST", "/api/browse/recall", b" " * 20 * MB, TOKEN)
    assert json.load(client.getresponse())["code"] == "too_large"


@pytest.mark.parametrize("send", [bytes, lambda body: iter([body])], ids=["whole", "chunked"])
def test_an_admin_uploads_a_large_backup(live, send):
    order = {"action": "restore", "dry_run": True, "data": live.ok("GET", "/backup", action="export")}
    reply = live.http.post("/api/backup", content=send(b" " * 3 * MB + json.dumps(order).encode()), headers=TOKEN)
    assert reply.json()["memories"] == 0


def test_someone_who_is_signed_in_uploads_a_large_file(live, owner):
    live.http.cookies.set(settings.SESSION_COOKIE_NAME, owner.session.session_key)
    token = live.http.get("/memories/import").cookies[settings.CSRF_COOKIE_NAME]
    files = {"file": ("kestrels.md", b"Kestrels nest here."), "padding": ("padding", b" " * 3 * MB)}
    reply = live.http.post("/memories/import", data={"csrfmiddlewaretoken": token, "write": "1"}, files=files)
    assert (reply.status_code, len(live.found("kestrels")) > 0) == (200, True)


def test_a_long_address_and_one_that_is_not_escaped_are_read(live):
    live.create("notes://部署")
    for query in ("path=部署", f"path=%E9%83%A8%E7%BD%B2&more={'x' * 20_000}"):
        request = f"GET /api/browse/node?domain=notes&{query} HTTP/1.1\r\nAuthorization: Bearer secret"
        assert " 200 " in first_line(live, request)


def test_a_tls_proxy_on_this_machine_is_believed(live, monkeypatch):
    monkeypatch.setattr(GuidanceApi, "get", lambda _, request: JsonResponse({"scheme": request.scheme}))
    for headers, scheme in (({}, "http"), ({"X-Forwarded-Proto": "https"}, "https")):
        assert live.send("GET", "/lifecycle/guidance", headers=headers).json() == {"scheme": scheme}
