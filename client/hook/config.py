"""Which server the hook talks to, and how it reads the small files that people edit."""

import os

from client.hook import quick_json
from client.hook.errors import HookError
from client.hook.files import home_folder, is_there, read_bytes
from common.records import Record


class Server(Record):
    base_url: str
    api_token: str


def client_folder() -> str:
    return os.path.join(home_folder(), ".lore")


def host_file(host: str) -> str:
    return os.path.join(client_folder(), "hosts", f"{host}.json")


def shared_file() -> str:
    """The file that Lore's own plugins read too."""
    return os.path.join(client_folder(), "config.json")


def server_for(host: str) -> Server:
    # The two files may name different servers, so one's token never goes to the other's URL.
    token = os.environ.get("LORE_API_TOKEN", "").strip()
    for file in filter(is_there, (host_file(host), shared_file())):
        fields = read_fields(file)
        if base_url := text_field(file, fields, "base_url"):
            return Server(base_url, text_field(file, fields, "api_token") or token)
    if base_url := os.environ.get("LORE_BASE_URL", "").strip():
        return Server(base_url, token)
    raise HookError(f"No server is set. Run `lore connect {host}`.")


def read_fields(file: str) -> dict[str, object]:
    """A JSON object, with its keys in lower case."""

    def fold(pairs: list[tuple[str, object]]) -> dict[str, object]:
        fields = {key.strip().lower(): value for key, value in pairs}
        if len(fields) < len(pairs):
            raise HookError(f"{file} has the same key twice. Remove one.")
        return fields

    try:
        fields = quick_json.loads(read_bytes(file), object_pairs_hook=fold)
    except OSError as error:
        raise HookError(f"Cannot read {file}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise HookError(f"{file} is not in UTF-8. Save it as UTF-8.") from error
    except quick_json.BadJson as error:
        raise HookError(f"{file} is not valid JSON. Correct {error}.") from error
    if not isinstance(fields, dict):
        raise HookError(f"{file} must hold one JSON object.")
    return fields


def text_field(file: str, fields: dict[str, object], key: str) -> str:
    value = fields.get(key)
    if not isinstance(value, str | None):
        raise HookError(f'"{key}" in {file} must be text in quotes.')
    return (value or "").strip()
