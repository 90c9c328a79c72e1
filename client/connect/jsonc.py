"""Edits to JSON with comments that leave every other character where it was.

The parsers on PyPI either drop comments or reformat the file, so `json` reads the values, and edits splice the text.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Key = str | int

STRING = r'"(?:[^"\\]|\\.)*"'
COMMENT = re.compile(rf"({STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
TRAILING_COMMA = re.compile(rf"({STRING})|,(?=\s*[]}}])")
BETWEEN_TOKENS = re.compile(r"[\s,:]*")
DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class Member:
    key: Key
    start: int
    value_start: int
    end: int


def loads(text: str) -> Any:
    return json.loads(_plain(text))


def is_blank(text: str) -> bool:
    return not _blanked(COMMENT, text).strip()


def put(text: str, path: Sequence[Key], value: Any) -> str:
    """The parent must exist. An index just past the end of a list appends."""
    opening, members, closing = _container(text, path[:-1])
    if member := _find(members, path[-1]):
        rendered = _render(text, value, _indent_at(text, member.start))
        return text[: member.value_start] + rendered + text[member.end :]
    label = f"{json.dumps(path[-1])}: " if isinstance(path[-1], str) else ""
    outer = _indent_at(text, opening)
    inner = max(outer + _indent_step(text), _indent_at(text, members[-1].start) if members else "", key=len)
    # After any comment that ends the last member's line, so that the comment stays with its member.
    at = len(text[:closing].rstrip())
    added = f"\n{inner}{label}{_render(text, value, inner)}"
    if not members:
        return text[:at] + added + ("" if "\n" in text[at:closing] else f"\n{outer}") + text[at:]
    last = members[-1].end
    if "," in _blanked(COMMENT, text)[last:closing]:
        return f"{text[:at]}{added},{text[at:]}"
    return f"{text[:last]},{text[last:at]}{added}{text[at:]}"


def remove(text: str, path: Sequence[Key]) -> str:
    opening, members, closing = _container(text, path[:-1])
    member = _find(members, path[-1])
    assert member
    bare = _blanked(COMMENT, text)
    start, end = len(text[: member.start].rstrip()), member.end
    comma = bare.find(",", end, closing)
    if comma < 0 and len(members) > 1:
        comma = bare.find(",", members[-2].end)
    if len(members) == 1 and not (text[opening + 1 : start] + text[end:closing]).strip(", \t\n"):
        return text[: opening + 1] + text[closing:]
    if bare[start - 1] == " " and text[end:].partition("\n")[0].strip(", \t"):
        start = member.start  # or the rest of this line would join the comment above
    if comma >= end:
        return text[:start] + text[end:comma] + text[comma + 1 :]
    if comma >= 0:
        return text[:comma] + text[comma + 1 : start] + text[end:]
    return text[:start] + text[end:]


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Spaces in place of the matches outside strings, so that offsets and line numbers still hold."""
    return pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)


def _plain(text: str) -> str:
    return _blanked(TRAILING_COMMA, _blanked(COMMENT, text))


def _container(text: str, path: Sequence[Key]) -> tuple[int, list[Member], int]:
    """Where the object or list opens, what it holds, and where it closes."""
    plain = _plain(text)
    opening = _next_token(plain, 0)
    for key in path:
        member = _find(_members(plain, opening), key)
        assert member
        opening = member.value_start
    members = _members(plain, opening)
    return opening, members, _next_token(plain, members[-1].end if members else opening + 1)


def _members(plain: str, opening: int) -> list[Member]:
    members: list[Member] = []
    end = opening + 1
    while plain[start := _next_token(plain, end)] not in "]}":
        key, key_end = DECODER.raw_decode(plain, start) if plain[opening] == "{" else (len(members), start)
        value_start = _next_token(plain, key_end)
        end = DECODER.raw_decode(plain, value_start)[1]
        members.append(Member(key, start, value_start, end))
    return members


def _find(members: list[Member], key: Key) -> Member | None:
    """Of two equal keys, parsers keep the last."""
    return next((member for member in reversed(members) if member.key == key), None)


def _next_token(plain: str, position: int) -> int:
    gap = BETWEEN_TOKENS.match(plain, position)
    assert gap
    return gap.end()


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_step(text: str) -> str:
    first = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return first[1] if first else "  "


def _render(text: str, value: Any, indent: str) -> str:
    return json.dumps(value, indent=_indent_step(text), ensure_ascii=False).replace("\n", f"\n{indent}")
