"""Requests to the server."""

import ipaddress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from urllib.parse import SplitResult, urlsplit

from client.hook.config import Server
from client.hook.errors import HookError

ROUTE = "/api/lifecycle/event"
CONNECTIONS: dict[str, type[HTTPConnection]] = {"http": HTTPConnection, "https": HTTPSConnection}
RECONNECT = "Run `lore connect` again."


def post_event(server: Server, body: bytes) -> bytes:
    status, reply = send(server, "POST", ROUTE, body)
    place = urlsplit(server.base_url).netloc
    if status in (401, 403):
        raise HookError(f"{place} refuses the token (HTTP {status}). {RECONNECT}")
    if status != 200:
        raise HookError(f"{place} answered HTTP {status}. Check the URL, and run `lore doctor` on the server.")
    return reply


def send(server: Server, method: str, route: str, body: bytes | None) -> tuple[int, bytes]:
    """It sets no timeout, since one per read would not stop a dripping reply: the caller holds the deadline."""
    url = _url_of(server.base_url, route)
    headers = {"Content-Type": "application/json", "User-Agent": "lore-hook"}
    if server.api_token:
        if not (server.api_token.isascii() and server.api_token.isprintable()):
            raise HookError(f"The token has characters that no token has. {RECONNECT}")
        headers["Authorization"] = f"Bearer {server.api_token}"
    deliver = _send_direct if is_loopback(url.hostname or "") else _send_by_proxy_rules
    try:
        with deliver(method, url, body, headers) as response:
            return response.status, response.read()
    except (OSError, HTTPException) as error:
        cause = error.__context__ or error  # urllib wraps the socket's error
        detail = getattr(cause, "strerror", None) or type(cause).__name__  # its text may quote what was sent
        raise HookError(f"Cannot reach {url.netloc} ({detail}). Start the server with `lore up`.") from error


def _url_of(base_url: str, route: str) -> SplitResult:
    try:
        url = urlsplit(base_url.rstrip("/") + route)
        if url.scheme in CONNECTIONS and url.hostname and url.port != 0 and url.username is None:
            return url
    except ValueError:
        pass
    raise HookError(f"The server's URL is not of the form http://HOST:PORT or https://HOST. {RECONNECT}")


def is_loopback(hostname: str) -> bool:
    """Whether a request to it stays on this machine, as one to 0.0.0.0 does too."""
    try:
        address = ipaddress.ip_address(hostname)
    except ValueError:
        return hostname == "localhost"
    return address.is_loopback or address.is_unspecified


def _send_direct(method: str, url: SplitResult, body: bytes | None, headers: dict[str, str]) -> HTTPResponse:
    connection = CONNECTIONS[url.scheme](url.netloc)
    connection.request(method, url._replace(scheme="", netloc="").geturl(), body, headers)
    return connection.getresponse()


def _send_by_proxy_rules(method: str, url: SplitResult, body: bytes | None, headers: dict[str, str]) -> HTTPResponse:
    from urllib import request  # 7 ms that a local server need not wait for

    opener = request.OpenerDirector()  # the default one follows redirects, and takes the token along
    for handler in (request.ProxyHandler, request.HTTPHandler, request.HTTPSHandler, request.UnknownHandler):
        opener.add_handler(handler())
    response: HTTPResponse = opener.open(request.Request(url.geturl(), body, headers, method=method))
    return response
