"""Requests to the server."""

# The C module behind `socket`, whose enums take 0.7 of a bare Python start to build. `socket` exports these same names.
import _socket
import errno

from client.hook.config import Server
from client.hook.errors import HookError

ROUTE = "/api/lifecycle/event"
READ_BYTES = 65_536
RECONNECT = "Run `lore connect` again."


def post_event(server: Server, body: bytes) -> bytes:
    status, reply = send(server, "POST", ROUTE, body)
    place = _split(server.base_url)[1]
    if status in (401, 403):
        raise HookError(f"{place} refuses the token (HTTP {status}). {RECONNECT}")
    if status != 200:
        raise HookError(f"{place} answered HTTP {status}. Check the URL, and run `lore doctor` on the server.")
    return reply


def send(server: Server, method: str, route: str, body: bytes | None) -> tuple[int, bytes]:
    """It sets no timeout, since one per read would not stop a dripping reply: the caller holds the deadline."""
    url = server.base_url.rstrip("/") + route
    scheme, place, target = _split(url)
    headers = {"Content-Type": "application/json", "User-Agent": "lore-hook"}
    if server.api_token:
        if not (server.api_token.isascii() and server.api_token.isprintable()):
            raise HookError(f"The token has characters that are not allowed in a token. {RECONNECT}")
        headers["Authorization"] = f"Bearer {server.api_token}"
    try:
        if scheme == "http" and url.isascii() and url.isprintable() and (address := _local_address(place)):
            return _send_here(address, f"{method} {target}", body or b"", headers | {"Host": place})
        return _send_by_library(method, url, body or b"", headers)
    except OSError as error:
        cause = error.__context__ or error  # urllib wraps the socket's error
        detail = getattr(cause, "strerror", None) or type(cause).__name__  # its text may quote what was sent
        raise HookError(f"Cannot reach {place} ({detail}). Start the server with `lore up`.") from error


def is_loopback(hostname: str) -> bool:
    """Whether a request to it stays on this machine, as one to 0.0.0.0 does too."""
    try:
        address = _socket.inet_pton(_socket.AF_INET6 if ":" in hostname else _socket.AF_INET, hostname)
    except (OSError, ValueError):
        return hostname == "localhost"
    return not any(address) or (address[0] == 127 if len(address) == 4 else int.from_bytes(address) == 1)


def _split(url: str) -> tuple[str, str, str]:
    """The scheme, the host with its port, and the rest."""
    scheme, _, rest = url.partition("://")
    place, slash, target = rest.partition("/")
    return scheme.lower(), place, slash + target


def _local_address(place: str) -> tuple[str, int] | None:
    """Only for a loopback host and a port. Every other form is left to the library to read, or to refuse."""
    host, _, port = place.lower().rpartition(":")
    hostname = host[1:-1] if host.startswith("[") and host.endswith("]") else "" if ":" in host else host
    return (hostname, int(port)) if is_loopback(hostname) and port.isdecimal() and 0 < int(port) < 2**16 else None


def _send_here(address: tuple[str, int], request: str, body: bytes, headers: dict[str, str]) -> tuple[int, bytes]:
    """Importing `http.client` would double the hook's time. A reply to HTTP/1.0 is never in chunks."""
    fields = headers | {"Content-Length": str(len(body))}
    head = "\r\n".join([f"{request} HTTP/1.0", *map(": ".join, fields.items()), "\r\n"])
    connection = _connect(*address)
    try:
        try:
            connection.sendall(head.encode() + body)
        except (BrokenPipeError, ConnectionResetError):  # a refusal may come before the body is read
            pass
        return _read_response(connection)
    finally:
        connection.close()


def _connect(hostname: str, port: int) -> _socket.socket:
    """`localhost` may have two addresses. It is given as bytes, since a string would load the IDNA codec and `re`."""
    failure = OSError(errno.EADDRNOTAVAIL, "no address")
    for family, kind, protocol, _, address in _socket.getaddrinfo(hostname.encode(), port, 0, _socket.SOCK_STREAM):
        connection = None
        try:
            connection = _socket.socket(family, kind, protocol)
            connection.connect(address)
            return connection
        except OSError as error:
            failure = error
            if connection:
                connection.close()
    raise failure


def _read_response(connection: _socket.socket) -> tuple[int, bytes]:
    received = b""
    while b"\r\n\r\n" not in received and (more := connection.recv(READ_BYTES)):
        received += more
        if not received.startswith(b"HTTP/1."[: len(received)]):
            break
    head, _, start = received.partition(b"\r\n\r\n")
    if not (head.startswith(b"HTTP/1.") and head[9:12].isdigit()):
        raise OSError(errno.EPROTO, "no HTTP reply")
    stated = head.lower().partition(b"\r\ncontent-length:")[2].partition(b"\r\n")[0].strip()
    body, length = bytearray(start), int(stated) if stated.isdigit() else None
    while (length is None or len(body) < length) and (more := connection.recv(READ_BYTES)):
        body += more
    return int(head[9:12]), bytes(body[:length])


def _send_by_library(method: str, address: str, body: bytes, headers: dict[str, str]) -> tuple[int, bytes]:
    from http.client import HTTPException
    from urllib import parse, request

    try:
        url = parse.urlsplit(address)
        is_valid = url.scheme in ("http", "https") and url.hostname and url.port != 0 and url.username is None
    except ValueError:
        is_valid = False
    if not is_valid:
        raise HookError(f"The server's URL is not of the form http://HOST:PORT or https://HOST. {RECONNECT}")
    opener = request.OpenerDirector()  # the default one follows redirects, and takes the token along
    proxies = request.ProxyHandler({} if is_loopback(url.hostname or "") else None)
    for handler in (proxies, request.HTTPHandler(), request.HTTPSHandler(), request.UnknownHandler()):
        opener.add_handler(handler)
    try:
        with opener.open(request.Request(url.geturl(), body or None, headers, method=method)) as response:
            return response.status, response.read()
    except HTTPException as error:
        raise ConnectionError from error
