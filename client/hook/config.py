"""Which server the hook talks to, and how it reads the small files that people edit."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from client.hook.errors import HookError


class Server(NamedTuple):
    base_url: str
    api_token: str


def client_folder() -> Path:
    return Path.home() / ".lore"


def host_file(host: str) -> Path:
    return client_folder() / "hosts" / f"{host}.json"


def shared_file() -> Path:
    """The file that Lore's own plugins read too."""
    return client_folder() / "config.json"


def server_for(host: str) -> Server:
    # The two files may name different servers, so one's token never goes to the other's URL.
    token = os.environ.get("LORE_API_TOKEN", "").strip()
    for file in filter(Path.exists, (host_file(host), shared_file())):
        fields = read_fields(file)
        if base_url := text_field(file, fields, "base_url"):
            return Server(base_url, text_field(file, fields, "api_token") or token)
    if base_url := os.environ.get("LORE_BASE_URL", "").strip():
        return Server(base_url, token)
    raise HookError(f"No server is set. Run `lore connect {host}`.")


def read_fields(file: Path) -> dict[str, object]:
    """A JSON object, with its keys in lower case."""

    def fold(pairs: list[tuple[str, object]]) -> dict[str, object]:
        fields = {key.strip().lower(): value for key, value in pairs}
        if len(fields) < len(pairs):
            raise HookError(f"{file} has the same key twice. Remove one.")
        return fields

    try:
        fields = json.loads(file.read_bytes(), object_pairs_hook=fold)
    except OSError as error:
        raise HookError(f"Cannot read {file}: {error.strerror}.") from error
    except json.JSONDecodeError as error:
        raise HookError(f"{file} is not valid JSON. Correct line {error.lineno}: {error.msg}.") from error
    except UnicodeDecodeError as error:
        raise HookError(f"{file} is not in UTF-8. Save it as UTF-8.") from error
    if not isinstance(fields, dict):
        raise HookError(f"{file} must hold one JSON object.")
    return fields


def text_field(file: Path, fields: dict[str, object], key: str) -> str:
    value = fields.get(key)
    if not isinstance(value, str | None):
        raise HookError(f'"{key}" in {file} must be text in quotes.')
    return (value or "").strip()
