"""The server, as a sync talks to it. It shares the hook's transport, which loads several times faster than httpx."""

import json
import socket
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

from client.hook.config import Server, host_file, server_for
from client.hook.transport import RECONNECT, is_loopback, send
from client.hosts import HOSTS
from common.errors import Conflict, ConnectionTestFailed, Forbidden, Invalid

ROUTE = "/api/sync"
TIMEOUT_S = 300  # a request may wait behind an import


class Followed(NamedTuple):
    remote: str
    commit: str
    committed_at: float
    earlier_commits: list[str]
    stamp: str
    turn: int


class State(NamedTuple):
    project: str
    followed: Followed | None
    files: dict[str, str]  # digests by path


def connected_server(host: str | None) -> Server:
    """That of the host, or else the one that all connected hosts share."""
    hosts = [host] if host else [name for name in HOSTS if host_file(name).exists()]
    servers = {name: server_for(name) for name in hosts}
    if len({server.base_url for server in servers.values()}) > 1:
        choices = ", ".join(f"{name} ({server.base_url})" for name, server in servers.items())
        raise Invalid(f"Your agents use different servers. Choose one with --host: {choices}.")
    return next(iter(servers.values()), None) or server_for("HOST")


def is_on_this_machine(server: Server) -> bool:
    return is_loopback(urlsplit(server.base_url).hostname or "")


def read_state(server: Server, **names: str) -> State:
    reply = call(server, "GET", **names)
    try:
        if found := reply["repository"]:
            found["committed_at"] = datetime.fromisoformat(found["committed_at"]).timestamp()
        followed = Followed(*(found[name] for name in Followed._fields)) if found else None
        return State(reply["project"], followed, reply["files"])
    except (LookupError, TypeError, ValueError) as error:
        raise _not_ours(server) from error


def imported_copies(server: Server, project: str, *, remove: bool = False) -> list[str]:
    """The URIs of what an earlier import made of the docs that the project follows."""
    return list(call(server, "DELETE" if remove else "GET", None, f"{ROUTE}/imported", project=project)["uris"])


def call(server: Server, method: str, body: object = None, route: str = ROUTE, /, **query: str) -> dict[str, Any]:
    socket.setdefaulttimeout(TIMEOUT_S)
    status, data = send(
        server, method, f"{route}?{urlencode(query, errors='replace')}", as_json(body) if body else None
    )
    try:
        reply = dict(json.loads(data))
    except (ValueError, TypeError):
        reply = {}
    if status == 200 and reply:
        return reply
    if status in (401, 403):
        raise Forbidden(f"{server.base_url} refuses the token, and a sync needs one that may write. {RECONNECT}")
    if status == 409:
        raise Conflict(reply.get("detail"))
    if status == 404 or status < 400:
        raise _not_ours(server)
    raise ConnectionTestFailed(f"{server.base_url} answered HTTP {status}. {reply.get('detail', 'Sync again later.')}")


def as_json(body: object) -> bytes:
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def _not_ours(server: Server) -> ConnectionTestFailed:
    return ConnectionTestFailed(f"The server at {server.base_url} cannot sync. Check the URL, or upgrade the server.")
