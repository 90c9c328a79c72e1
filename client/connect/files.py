"""A user's settings file: read whole, edited in memory, and replaced in one step."""

import codecs
import json
import os
import stat
import tempfile
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from client.connect import jsonc, toml
from client.connect.jsonc import Key
from common.errors import Invalid

OWNER_ONLY = 0o600


class SettingsFile:
    """By its suffix TOML, a script (only text), or JSON with comments. A missing or blank file holds nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_toml = path.suffix == ".toml"
        self.holds_token = False
        self.changes: list[str] = []
        try:
            stored = path.read_bytes() if path.exists() else b""
            self._encoding = "utf-8-sig" if stored.startswith(codecs.BOM_UTF8) else "utf-8"
            text = stored.decode(self._encoding)
            self._newline = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
            self._text = text.replace(self._newline, "\n")
            self._values = self._parse()
        except OSError as error:
            raise self._refusal(f"cannot be read: {error.strerror}") from error
        except UnicodeDecodeError as error:
            raise self._refusal("is not saved as UTF-8") from error
        except ValueError as error:
            raise self._refusal(f"is not valid {'TOML' if self.is_toml else 'JSON'}: {error}") from error

    @property
    def text(self) -> str:
        return self._text

    def rewrite(self, text: str) -> None:
        if text != self._text:
            self.changes.append("write the whole file" if text else "remove the file")
            self._edit(text)

    def get(self, *path: Key) -> Any:
        """None if it is absent."""
        value = self._values
        for depth, key in enumerate(path):
            if value is None:
                break
            value = self._checked(path[:depth], value, dict if isinstance(key, str) else list)
            value = value.get(key) if isinstance(key, str) else next(iter(value[key:]), None)
        return value

    def entries(self, *path: Key) -> list[Any]:
        found = self.get(*path)
        return [] if found is None else list(self._checked(path, found, list))

    def put(self, path: Sequence[Key], value: Any) -> None:
        """Set a value, making its parents. A table is merged into the one there, which keeps the user's own keys."""
        present = self.get(*path)
        if isinstance(value, dict) and isinstance(present, dict):
            for key, inner in value.items():
                self.put((*path, key), inner)
        elif present != value:
            self.changes.append(f"set {_dotted(path)} = {json.dumps(value, ensure_ascii=False)}")
            if self.is_toml:
                return self._edit(toml.put(self._text, path, value))
            while len(path) > 1 and self.get(*path[:-1]) is None:
                path, value = path[:-1], {path[-1]: value} if isinstance(path[-1], str) else [value]
            if jsonc.is_blank(self._text):
                self._text = f"{self._text.rstrip()}\n{{}}\n".lstrip()
            self._edit(jsonc.put(self._text, path, value))
        return None

    def remove(self, *path: Key) -> None:
        """Remove a value, and the parents that it leaves empty."""
        if self.get(*path) is not None:
            self.changes.append(f"remove {_dotted(path)}")
            while True:
                self._edit((toml if self.is_toml else jsonc).remove(self._text, path))
                path = path[:-1]
                if not path or self.get(*path) not in ({}, []):
                    break

    def check_writable(self) -> None:
        target = self.path.resolve()
        folder = next(parent for parent in target.parents if parent.exists())
        places = [folder, target] if target.exists() else [folder]
        if self.changes and not all(os.access(place, os.W_OK) for place in places):
            raise self._refusal("is read-only, or its folder is")

    def save(self) -> None:
        target = self.path.resolve()  # a link into a dotfiles repository stays a link
        try:
            mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else OWNER_ONLY
            if self.holds_token and mode & ~OWNER_ONLY:
                mode &= OWNER_ONLY
                target.chmod(mode)
            if not self.changes:
                return
            if self._text.strip() in ("", "{}") and not self.path.is_symlink():
                target.unlink(missing_ok=True)
            else:
                replace_file(target, self._text.replace("\n", self._newline).encode(self._encoding), mode)
        except OSError as error:
            raise self._refusal(f"cannot be written: {error.strerror}") from error

    def _parse(self) -> Any:
        if self.path.suffix == ".js":
            return {}
        if self.is_toml:
            return tomllib.loads(self._text)
        return {} if jsonc.is_blank(self._text) else self._checked((), jsonc.loads(self._text), dict)

    def _edit(self, text: str) -> None:
        self._text = text
        self._values = self._parse()

    def _checked(self, path: Sequence[Key], value: Any, kind: type) -> Any:
        if not isinstance(value, kind):
            expected = "a list" if kind is list else "a table" if self.is_toml else "an object"
            raise self._refusal(f"should have {expected} at {_dotted(path) or 'its top level'}")
        return value

    def _refusal(self, cause: str) -> Invalid:
        return Invalid(f"{self.path} {cause}. It was left as it is. Fix that, and run this again.")


class SettingsFiles(dict[Path, SettingsFile]):
    """Each file is read when it is first asked for, so that edits to the same one add up."""

    def __missing__(self, path: Path) -> SettingsFile:
        self[path] = SettingsFile(path)
        return self[path]

    def changed(self) -> list[SettingsFile]:
        return [file for file in self.values() if file.changes]

    def check_writable(self) -> None:
        for file in self.values():
            file.check_writable()

    def save(self) -> None:
        self.check_writable()
        for file in self.values():
            file.save()


def _dotted(path: Sequence[Key]) -> str:
    return ".".join(map(str, path))


def replace_file(target: Path, content: bytes, mode: int) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".lore-") as folder:
        draft = Path(folder, target.name)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.chmod(mode)
        draft.replace(target)
