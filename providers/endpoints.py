"""Calling a model's HTTP API, under one deadline for the whole exchange."""

import asyncio
import re
import threading
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx
from django.utils.translation import gettext as _

from common.errors import BadSettings
from common.text import clip, one_line, storable
from providers.troubles import Trouble

MAX_REPLY_BYTES = 64 * 1024 * 1024
DEFAULT_RETRY_AFTER_S = 2.0
LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
TROUBLES = {
    401: Trouble.WRONG_KEY,
    402: Trouble.NO_CREDIT,
    403: Trouble.FORBIDDEN,
    404: Trouble.NOT_FOUND,
    405: Trouble.WRONG_URL,
    429: Trouble.RATE_LIMITED,
}
# Anthropic says these with a 400, which would otherwise pass for a fault of the text that was sent.
OUT_OF_CREDIT = re.compile(r"credit balance is too low|reached your specified [\w ]{0,20}usage limits", re.IGNORECASE)
TOO_LONG = re.compile(
    r"answered 413|too (long|large|many tokens)|(context|input|sequence|max\w*)[ _](length|window|size)|\d+ tokens",
    re.IGNORECASE,
)


class EndpointError(Exception):
    def __init__(self, message: str, status: int = 0, retry_after_s: float = 0) -> None:
        super().__init__(message)
        self.status, self.retry_after_s = status, retry_after_s


class EndpointTimeout(EndpointError):
    pass


def base_url(text: str) -> str:
    """The same address however it was typed: with a trailing slash, or pasted with the route."""
    return re.sub(r"/(embeddings|chat/completions|responses|messages)$", "", text.strip().rstrip("/"))


def place_of(url: str) -> str:
    return base_url(url).removesuffix("/v1")


def without_reply(message: str) -> str:
    """An error less what the endpoint said, which may repeat the text that was sent in any encoding."""
    for trouble in (*TROUBLES.values(), Trouble.FAILED, Trouble.NO_JSON):
        if facts := trouble.facts_in(message):
            return trouble.told(**facts | {"quote": "[…]"})
    return message


def check_endpoint(section: str, url: str, api_key: str) -> None:
    try:
        parts = httpx.URL(url)
        usable = parts.scheme in ("http", "https") and parts.host and (parts.port or 0) < 65536
    except (httpx.InvalidURL, ValueError):
        usable = False
    if not usable:
        raise BadSettings(
            _("`%(section)s.base_url` must be an http or https address, such as `http://localhost:11434/v1`.")
            % {"section": section}
        )
    if parts.userinfo or parts.query or parts.fragment:  # the URL is shown to everyone who may read settings
        raise BadSettings(
            _("`%(section)s.base_url` cannot hold a password or a query. Put the key in `%(section)s.api_key`.")
            % {"section": section}
        )
    if not (api_key.isascii() and api_key.isprintable()):
        raise BadSettings(
            _("`%(section)s.api_key` has characters that are not allowed in a key. Paste it again.")
            % {"section": section}
        )


@dataclass
class Endpoint:
    url: str
    api_key: str = ""

    def __post_init__(self) -> None:
        bare = self.url.removesuffix("/v1")
        # People leave /v1 off as often as they add it. The spelling that answers moves to the front.
        self._spellings = [bare, f"{bare}/v1"] if bare == self.url and urlsplit(bare).path else [f"{bare}/v1", bare]

    def __repr__(self) -> str:
        return self.url

    def post(self, route: str, body: dict[str, Any], timeout_s: float, headers: dict[str, str] | None = None) -> Any:
        """Return the reply's JSON. The key goes as a bearer token, unless `headers` are given."""
        if headers is None:
            headers = {"Authorization": f"Bearer {self.api_key}"} if self.api_key else {}
        loop, client = _connections()
        exchange = asyncio.wait_for(self._exchange(client, route, body, headers), timeout_s)
        try:
            return asyncio.run_coroutine_threadsafe(exchange, loop).result()
        except TimeoutError:
            raise EndpointTimeout(Trouble.NO_ANSWER.told(url=self.url, seconds=f"{timeout_s:.1f}")) from None
        except httpx.HTTPError as error:
            cause = self._quotable(str(error)) or type(error).__name__
            raise EndpointError(Trouble.UNREACHABLE.told(url=self.url, quote=cause)) from None

    async def _exchange(
        self, client: httpx.AsyncClient, route: str, body: dict[str, Any], headers: dict[str, str]
    ) -> Any:
        first, second = self._spellings
        reply = await _send(client, f"{first}/{route}", body, headers)
        if reply.status_code in (404, 405):
            other = await _send(client, f"{second}/{route}", body, headers)
            if other.status_code not in (404, 405):
                reply, self._spellings = other, [second, first]
        if not reply.is_success:
            status = 402 if reply.status_code == 400 and OUT_OF_CREDIT.search(reply.text) else reply.status_code
            trouble = TROUBLES.get(status, Trouble.WRONG_URL if reply.is_redirect else Trouble.FAILED)
            message = trouble.told(url=self.url, status=reply.status_code, quote=self._quotable(reply.text))
            raise EndpointError(message, status, _retry_after_s(reply.headers.get("Retry-After", "")))
        try:
            return reply.json()
        except (ValueError, RecursionError):
            raise EndpointError(Trouble.NO_JSON.told(url=self.url, quote=self._quotable(reply.text))) from None

    def _quotable(self, text: str) -> str:
        """Some endpoints echo the key in their errors, which end up in health and the logs."""
        return clip(one_line(storable(text.replace(self.api_key, "[key]") if self.api_key else text)[:2000]), 300)


async def _send(client: httpx.AsyncClient, url: str, body: dict[str, Any], headers: dict[str, str]) -> httpx.Response:
    async with client.stream("POST", url, json=body, headers=headers) as reply:
        content = bytearray()
        async for chunk in reply.aiter_bytes():
            content += chunk
            if len(content) > MAX_REPLY_BYTES:
                raise httpx.DecodingError("the reply is too large")
    kept = {name: value for name, value in reply.headers.items() if name in ("retry-after", "location")}
    return httpx.Response(reply.status_code, content=bytes(content), headers=kept)


def _retry_after_s(header: str) -> float:
    if re.fullmatch(r"\d{1,9}(\.\d+)?", header):
        return float(header)
    try:
        return max(0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return DEFAULT_RETRY_AFTER_S


@cache
def _connections() -> tuple[asyncio.AbstractEventLoop, httpx.AsyncClient]:
    # Asynchronous only because httpx's own timeouts start again with each byte, so a dripping reply never ends.
    # Redirects are not followed: they would take the key and the text to an address that nobody saved.
    client = httpx.AsyncClient(timeout=None, mounts={f"all://{host}": None for host in LOOPBACK})
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="endpoints", daemon=True).start()
    return loop, client
