import pytest

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@pytest.mark.parametrize(
    ("origin", "host", "status"),
    [
        ("https://other.test", "127.0.0.1:18901", 403),
        ("http://rebound.test:18901", "rebound.test:18901", 403),
        ("http://localhost.other.test", "localhost", 403),
        ("http://192.0.2.9", "192.0.2.1:18901", 403),
        ("null", "localhost", 403),
        ("http://[", "localhost", 403),
        ("http://localhost:6274", "127.0.0.1:18901", 200),
        ("http://[::1]:18901", "localhost", 200),
        ("http://192.0.2.1:18901", "192.0.2.1:18901", 200),
        ("https://lore.test", "127.0.0.1:18901", 200),
    ],
)
def test_mcp_refuses_a_foreign_origin(api, settings, origin, host, status):
    settings.CSRF_TRUSTED_ORIGINS = ["https://lore.test"]
    headers = {"Origin": origin, "Host": host, "Accept": "application/json, text/event-stream"}
    reply = api.send("POST", "/mcp", PING, headers=headers)
    assert (reply.status_code, "error" in reply.json()) == (status, status == 403)
