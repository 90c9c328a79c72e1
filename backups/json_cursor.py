"""Walking through JSON of any size, and building only the values that are asked for."""

import codecs
import json
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain
from typing import Any

import ijson
from django.utils.translation import gettext as _

from common.errors import Invalid
from web.bodies import ESCAPE, with_storable_escapes

LONGEST_ESCAPE = len(r"\ud83d\ude00")
OPENERS, CLOSERS = ("start_map", "start_array"), ("end_map", "end_array")
# What any step may raise for text that is not JSON. Decimal has its own kind, for an absurd exponent.
NOT_JSON = (ijson.JSONError, ValueError, ArithmeticError, RecursionError)


class JsonCursor:
    """Stands at the start of a value. Each way to take that value leaves it at the value's end."""

    def __init__(self, chunks: Iterator[bytes], *, max_value_mb: int | None, when_blank: bytes) -> None:
        self._max_value_mb, self._chars_of_value = max_value_mb, 0
        self._events = ijson.basic_parse(ijson.from_iter(self._as_utf8(chunks, when_blank)))
        self._advance()

    @property
    def at_object(self) -> bool:
        return bool(self._kind == "start_map")

    @property
    def at_array(self) -> bool:
        return bool(self._kind == "start_array")

    def members(self) -> Iterator[str]:
        """Their keys. The caller takes or skips the value of each."""
        while self._advance() == "map_key":
            key = self._scalar
            self._advance()
            yield key

    def items(self) -> Iterator[Any]:
        while self._advance() != "end_array":
            yield self.value()

    def value(self) -> Any:
        return self._built(self._kind, self._scalar)

    def skip(self) -> None:
        depth = int(self._kind in OPENERS)
        while depth:
            kind = self._advance()
            depth += (kind in OPENERS) - (kind in CLOSERS)

    def finish(self) -> None:
        """Only the end shows text after the JSON, or a wrong checksum."""
        next(self._events, None)

    def _advance(self) -> str:
        self._chars_of_value = 0
        self._kind, self._scalar = next(self._events)
        return str(self._kind)

    def _built(self, kind: str, scalar: Any) -> Any:
        events = self._events
        if kind == "start_map":
            members = {}
            for kind, key in events:
                if kind == "end_map":
                    break
                kind, scalar = next(events)
                members[key] = scalar if kind == "string" else self._built(kind, scalar)
            return members
        if kind == "start_array":
            items = []
            for kind, scalar in events:
                if kind == "end_array":
                    break
                items.append(self._built(kind, scalar))
            return items
        # ijson's own `use_float` refuses a whole number of over 64 bits.
        return float(scalar) if isinstance(scalar, Decimal) else scalar

    def _as_utf8(self, chunks: Iterator[bytes], when_blank: bytes) -> Iterator[bytes]:
        first, is_blank = next(chunks, b""), True
        for text in _with_whole_escapes(codecs.iterdecode(chain([first], chunks), json.detect_encoding(first))):
            if self._max_value_mb and self._chars_of_value > self._max_value_mb * 1024**2:
                raise Invalid(
                    _("A record in this upload is over %(limit)s MB. Run `lore restore FILE` on the server instead.")
                    % {"limit": self._max_value_mb}
                )
            if text:  # ijson takes an empty chunk for the end
                self._chars_of_value += len(text)
                is_blank = is_blank and text.isspace()
                yield with_storable_escapes(text).encode()
        if is_blank:
            yield when_blank


def _with_whole_escapes(texts: Iterator[str]) -> Iterator[str]:
    """The same text, cut only where no escape that `with_storable_escapes` looks at is cut in two."""
    rest = ""
    for text in texts:
        text = rest + text
        cut = max(len(text) - LONGEST_ESCAPE, 0)
        if "\\" in text[max(cut - LONGEST_ESCAPE, 0) : cut]:
            cut = next((escape.end() for escape in ESCAPE.finditer(text) if escape.start() < cut < escape.end()), cut)
        yield text[:cut]
        rest = text[cut:]
    yield rest
