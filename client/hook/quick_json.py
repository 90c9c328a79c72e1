"""JSON by the C functions behind the `json` package, whose own import takes 0.7 of a bare Python start.

They are private, so whatever they do not take goes to `json`. That covers a Python that has changed them, and it gives
bad input the usual messages.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    PairsHook = Callable[[list[tuple[str, Any]]], object]

BYTE_ORDER_MARK = "\ufeff"


class BadJson(ValueError):
    """The message gives the line and the fault."""


class _Decoding:
    """What the scanner reads of a `JSONDecoder`."""

    strict, object_hook = True, None
    parse_int, parse_float, parse_constant = int, float, float

    def __init__(self, object_pairs_hook: PairsHook | None) -> None:
        self.object_pairs_hook = object_pairs_hook


def loads(data: bytes | str, object_pairs_hook: PairsHook | None = None) -> Any:
    """As `json.loads`."""
    try:
        from _json import make_scanner

        text = (data if isinstance(data, str) else data.decode().removeprefix(BYTE_ORDER_MARK)).strip(" \t\r\n")
        value, end = make_scanner(_Decoding(object_pairs_hook))(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except Exception:
        pass
    import json

    try:
        return json.loads(data, object_pairs_hook=object_pairs_hook)
    except json.JSONDecodeError as error:
        raise BadJson(f"line {error.lineno}: {error.msg}") from error


def dumps(value: object) -> str:
    """As `json.dumps` with `ensure_ascii=False`."""
    try:
        from _json import encode_basestring, make_encoder

        encode = make_encoder(None, None, encode_basestring, None, ": ", ", ", False, False, True)  # type: ignore[arg-type]
        return "".join(encode(value, 0))
    except Exception:
        import json

        return json.dumps(value, ensure_ascii=False)
