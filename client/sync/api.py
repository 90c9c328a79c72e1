"""The server, as a sync talks to it."""

from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from client import api
from client.hook.config import Server
from client.hook.transport import is_loopback

ROUTE = "sync"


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
        raise api.not_ours(server, ROUTE) from error


def imported_copies(server: Server, project: str, *, remove: bool = False) -> list[str]:
    """The URIs of what an earlier import made of the docs that the project follows."""
    return list(api.call(server, "DELETE" if remove else "GET", f"{ROUTE}/imported", project=project)["uris"])


def call(server: Server, method: str, body: object = None, **query: str) -> dict[str, Any]:
    return api.call(server, method, ROUTE, body, **query)
