"""Making outside text safe to store and to print."""

import re
import unicodedata

# PostgreSQL cannot store NUL, and half a surrogate pair (a cut emoji) cannot be encoded.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    return UNSTORABLE.sub("\ufffd", text)


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def one_line(text: str) -> str:
    """Collapse whitespace, line separators and control characters into single spaces."""
    if not text.isprintable():
        text = "".join(" " if unicodedata.category(character) == "Cc" else character for character in text)
    return " ".join(text.split())


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "..."
