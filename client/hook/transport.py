"""Requests to the server."""

import errno
import ipaddress
import socket
from contextlib import suppress
from urllib.parse import SplitResult, urlsplit

from client.hook.config import Server
from client.hook.errors import HookError

ROUTE = "/api/lifecycle/event"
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
    deliver = _send_here if url.scheme == "http" and is_loopback(url.hostname or "") else _send_by_library
    try:
        return deliver(method, url, body or b"", headers)
    except OSError as error:
        cause = error.__context__ or error  # urllib wraps the socket's error
        detail = getattr(cause, "strerror", None) or type(cause).__name__  # its text may quote what was sent
        raise HookError(f"Cannot reach {url.netloc} ({detail}). Start the server with `lore up`.") from error


def _url_of(base_url: str, route: str) -> SplitResult:
    try:
        url = urlsplit(base_url.rstrip("/") + route)
        if url.scheme in ("http", "https") and url.hostname and url.port != 0 and url.username is None:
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


def _send_here(method: str, url: SplitResult, body: bytes, headers: dict[str, str]) -> tuple[int, bytes]:
    """Importing `http.client` would be a third of the hook's time. A reply to HTTP/1.0 is never in chunks."""
    headers = headers | {"Host": url.netloc, "Content-Length": str(len(body))}
    target = url._replace(scheme="", netloc="").geturl()
    head = "\r\n".join([f"{method} {target} HTTP/1.0", *map(": ".join, headers.items()), "\r\n"])
    with socket.create_connection((url.hostname, url.port or 80)) as connection, connection.makefile("rb") as stream:
        with suppress(BrokenPipeError, ConnectionResetError):  # a refusal may come before the body is read
            connection.sendall(head.encode() + body)
        status_line = stream.readline()
        if not (status_line.startswith(b"HTTP/1.") and status_line[9:12].isdigit()):
            raise OSError(errno.EPROTO, "no HTTP reply")
        length = -1
        while field := stream.readline().strip().lower():
            name, _, value = field.partition(b":")
            if name == b"content-length" and value.strip().isdigit():
                length = int(value)
        return int(status_line[9:12]), stream.read(length)


def _send_by_library(method: str, url: SplitResult, body: bytes, headers: dict[str, str]) -> tuple[int, bytes]:
    from http.client import HTTPException
    from urllib import request

    opener = request.OpenerDirector()  # the default one follows redirects, and takes the token along
    proxies = request.ProxyHandler({} if is_loopback(url.hostname or "") else None)
    for handler in (proxies, request.HTTPHandler(), request.HTTPSHandler(), request.UnknownHandler()):
        opener.add_handler(handler)
    try:
        with opener.open(request.Request(url.geturl(), body or None, headers, method=method)) as response:
            return response.status, response.read()
    except HTTPException as error:
        raise ConnectionError from error
