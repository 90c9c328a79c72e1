"""The running server, as `lore connect` asks it for tokens."""

import itertools
from dataclasses import dataclass, field
from typing import Any

import httpx

from client.hook.transport import is_loopback
from common.errors import ConnectionTestFailed, Forbidden, Invalid

TIMEOUT_S = 15
ADMIN = "admin"


@dataclass(frozen=True)
class Server:
    url: str
    token: str = field(default="", repr=False)  # what the user gave, or the local server's admin token
    is_local: bool = False

    @property
    def is_loopback(self) -> bool:
        return is_loopback(httpx.URL(self.url).host)

    def mcp_url(self, client_type: str) -> str:
        return f"{self.url}/api/mcp?client_type={client_type}"

    def scope_of(self, token: str) -> str | None:
        """None if the server does not accept it."""
        reply = self._send("GET", "tokens/self", token)
        return None if reply.status_code == httpx.codes.UNAUTHORIZED else self._field(reply, "scope")

    def create_token(self, name: str) -> tuple[str, str]:
        """Its name and its value. A name that is taken gets a number: another account here may be using that token."""
        for number in itertools.count(1):
            numbered = f"{name}-{number}" if number > 1 else name
            reply = self._send("POST", "tokens", self.token, json={"name": numbered, "scope": "write"})
            if reply.status_code != httpx.codes.CONFLICT:
                break
        return numbered, self._field(reply, "token")

    def revoke(self, token: str) -> None:
        """By its value, since its name may have passed to another token."""
        reply = self._send("GET", "tokens/self", token)
        if reply.status_code == httpx.codes.UNAUTHORIZED:
            return
        if not self.token or self.scope_of(self.token) != ADMIN:
            raise Forbidden("Revoking it takes an admin token.")
        which = {name: self._field(reply, name) for name in ("name", "person")}
        revoked = self._send("DELETE", "tokens", self.token, params=which)
        if not revoked.is_success:
            raise self._unexpected(revoked)

    def ping_mcp(self, token: str) -> None:
        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        self._field(self._send("POST", "mcp", token, json=ping), "result")

    def _send(self, method: str, route: str, token: str, **request: Any) -> httpx.Response:
        if not (token.isascii() and token.isprintable()):
            raise Invalid("The token has characters that are not allowed in a token. Copy it again.")
        headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
        url = f"{self.url}/api/{route}"
        try:
            # No proxy for this machine, but SSL_CERT_FILE all the same, as in the hook.
            with httpx.Client(trust_env=not self.is_loopback, verify=httpx.create_ssl_context()) as client:
                return client.request(method, url, headers=headers, timeout=TIMEOUT_S, **request)
        except httpx.TransportError as error:
            fix = "Start it with `lore up`, or name another with --url." if self.is_local else "Check the address."
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                fix = "Check the address. If a private authority signed its certificate, name that in SSL_CERT_FILE."
            raise ConnectionTestFailed(f"The server at {self.url} does not answer: {error}. {fix}") from error

    def _field(self, reply: httpx.Response, name: str) -> str:
        try:
            return str(reply.raise_for_status().json()[name])
        except (httpx.HTTPStatusError, ValueError, LookupError, TypeError) as error:
            raise self._unexpected(reply) from error

    def _unexpected(self, reply: httpx.Response) -> ConnectionTestFailed:
        is_json = reply.headers.get("content-type", "").startswith("application/json")
        detail = reply.headers.get("location") or (reply.text[:200] if is_json else reply.reason_phrase)
        return ConnectionTestFailed(
            f"{reply.request.method} {reply.url} answered {reply.status_code} ({detail}). "
            "Check that the address is this memory server's, with no path after it."
        )


def base_url(text: str) -> str:
    try:
        url = httpx.URL(text.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment or url.userinfo:
        raise Invalid("That is not a server's address. Write it as https://lore.example.com or http://HOST:PORT.")
    return str(url).rstrip("/")
