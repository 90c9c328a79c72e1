"""Edits to TOML that keep each comment beside what it describes.

tomlkit counts a comment above a table as the end of the table before it. Left to itself, it would put a new table
between a comment and its subject, and delete that comment along with the table.
"""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.items import Table

from client.connect.jsonc import Key


def put(text: str, path: Sequence[Key], value: Any) -> str:
    """Missing parents are made."""
    if isinstance(value, dict):
        table = tomlkit.dumps(reduce(lambda inner, key: {key: inner}, reversed(path), value))
        appended = text.removesuffix("\n") + "\n\n" + table if text else table
        with suppress(tomllib.TOMLDecodeError):  # an inline table cannot be added to from below
            tomllib.loads(appended)
            return appended
    document = tomlkit.parse(text)
    parent: Any = document
    for key in path[:-1]:
        parent = parent.setdefault(key, {})
    parent[path[-1]] = value
    return tomlkit.dumps(document)


def remove(text: str, path: Sequence[Key]) -> str:
    document = tomlkit.parse(text)
    parent: Any = reduce(getitem, path[:-1], document)  # type: ignore[arg-type]
    if isinstance(parent[path[-1]], Table) and (without := _without_table(text, path)) is not None:
        return without
    del parent[path[-1]]
    return tomlkit.dumps(document)


def _without_table(text: str, path: Sequence[Key]) -> str | None:
    """Cut out the table and its subtables, each from its header to its last value. None if it has no header."""
    name = r"\s*\.\s*".join(rf"""["']?{re.escape(str(key))}["']?""" for key in path)
    section = rf"(?:^\n)?^[ \t]*\[\s*{name}\s*[].].*\n?(?:(?:[ \t]*(?:#.*)?\n)*[ \t]*[^\s#[].*\n?)*"
    without = re.sub(section, "", text, flags=re.MULTILINE)
    with suppress(tomllib.TOMLDecodeError):
        if _values(tomllib.loads(without)) == {
            keys: value for keys, value in _values(tomllib.loads(text)).items() if keys[: len(path)] != tuple(path)
        }:
            return without if without != text else None
    return None


def _values(table: dict[str, Any]) -> dict[tuple[str, ...], Any]:
    flat: dict[tuple[str, ...], Any] = {}
    for key, value in table.items():
        inner = _values(value) if isinstance(value, dict) else {(): value}
        flat |= {(key, *keys): leaf for keys, leaf in inner.items()}
    return flat
