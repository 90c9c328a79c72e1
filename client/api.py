"""The server, as commands call it with an agent's token. The hook's transport loads several times faster than httpx."""

import json
import socket
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from client.hook.config import Server, host_file, server_for
from client.hook.transport import RECONNECT, send
from client.hosts import HOSTS
from common.errors import Conflict, ConnectionTestFailed, Forbidden, Invalid

TIMEOUT_S = 300  # a request may wait behind an import, or for the view LLM


def connected_server(host: str | None) -> Server:
    """That of the host, or else the one that all connected hosts share."""
    hosts = [host] if host else [name for name in HOSTS if Path(host_file(name)).exists()]
    servers = {name: server_for(name) for name in hosts}
    if len({server.base_url for server in servers.values()}) > 1:
        choices = ", ".join(f"{name} ({server.base_url})" for name, server in servers.items())
        raise Invalid(f"Your agents use different servers. Choose one with --host: {choices}.")
    return next(iter(servers.values()), None) or server_for("HOST")


def call(server: Server, method: str, route: str, body: object = None, **query: str) -> dict[str, Any]:
    socket.setdefaulttimeout(TIMEOUT_S)
    address = f"/api/{route}?{urlencode(query, errors='replace')}"
    status, data = send(server, method, address, as_json(body) if body else None)
    try:
        reply = dict(json.loads(data))
    except (ValueError, TypeError):
        reply = {}
    if status == 200 and reply:
        return reply
    if status == 403 and reply.get("code") == "forbidden":  # not a proxy's: the server says what is in the way
        raise Forbidden(reply.get("detail"))
    if status in (401, 403):
        raise Forbidden(f"{server.base_url} refuses the token, and this needs one that may write. {RECONNECT}")
    if status == 409:
        raise Conflict(reply.get("detail"))
    if status == 422 and reply:
        raise Invalid(reply.get("detail"))
    if status == 404 or status < 400:
        raise not_ours(server, route)
    raise ConnectionTestFailed(f"{server.base_url} answered HTTP {status}. {reply.get('detail', 'Try again later.')}")


def as_json(body: object) -> bytes:
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def not_ours(server: Server, route: str) -> ConnectionTestFailed:
    text = f"The server at {server.base_url} cannot {route.partition('/')[0]}."
    return ConnectionTestFailed(f"{text} Check the URL, or upgrade the server.")
