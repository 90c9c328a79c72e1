"""Reading request bodies."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

# The first two branches step over an escaped backslash and a whole surrogate pair.
ESCAPE = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\u0000|\\ud[89a-f]\w\w)", re.IGNORECASE)


def storable_json(request: Request) -> str:
    """The body's JSON, with NUL and lone surrogates replaced before anything parses it."""
    try:
        text = request.body.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ParseError(f"The body is not UTF-8 (byte {error.start}). Send JSON encoded as UTF-8.") from error
    return with_storable_escapes(text)


def with_storable_escapes(text: str) -> str:
    return ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], text)


class JsonParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        assert parser_context is not None
        try:
            body = json.loads(storable_json(parser_context["request"]).strip() or "{}")
        except (ValueError, RecursionError) as error:
            raise ParseError(f"The body is not valid JSON ({error}). Send one JSON object.") from error
        if not isinstance(body, dict):
            raise ParseError("The body is JSON, but not an object. Send one JSON object.")
        return body


class AlwaysJson(BaseContentNegotiation):
    """Speak JSON whatever the headers claim: `curl -d` calls its body a form."""

    def select_parser(self, request: Request, parsers: Iterable[BaseParser]) -> BaseParser:
        return next(iter(parsers))

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
