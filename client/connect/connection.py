"""Which server a host is connected to, and with which token."""

import re
import socket
from dataclasses import asdict, dataclass, field
from pathlib import Path

from client.connect.files import SettingsFile
from client.connect.server import ADMIN, Server
from client.hook.config import host_file
from client.hosts import Host
from common.errors import Forbidden


@dataclass(frozen=True)
class Connection:
    """The contents of the host's file under ~/.lore/hosts, where the hook reads the first two."""

    base_url: str
    api_token: str = field(repr=False)
    token_name: str = ""  # only of a token that `lore connect` made, and so may revoke

    def write(self, file: SettingsFile) -> None:
        file.put((), asdict(self))
        file.holds_token = True


def connection_file(host_name: str) -> Path:
    return Path(host_file(host_name))


def stored_connection(host: Host) -> Connection | None:
    file = SettingsFile(connection_file(host.name))
    url, token, name = (str(file.get(key) or "") for key in ("base_url", "api_token", "token_name"))
    return Connection(url, token, name) if url and token else None


def open_connection(host: Host, server: Server, stored: Connection | None) -> Connection:
    """With a token that is never an admin's: the one given, else the stored one, else a new one."""
    scope = server.scope_of(server.token) if server.token else None
    if server.token and not scope:
        raise Forbidden(f"The server at {server.url} does not accept the token. Give its admin token with --token.")
    if scope and scope != ADMIN:
        is_stored = stored and (stored.base_url, stored.api_token) == (server.url, server.token)
        return stored if stored and is_stored else Connection(server.url, server.token)
    if stored and stored.base_url == server.url and server.scope_of(stored.api_token) not in (None, ADMIN):
        return stored
    if not scope:
        fix = "Use the same LORE_HOME as for `lore up`, or give" if server.is_local else "Give"
        raise Forbidden(f"There is no token for {server.url}. {fix} one with --token.")
    machine = re.sub(r"[^a-z0-9]+", "-", socket.gethostname().partition(".")[0].lower())[:32]
    name, token = server.create_token(f"{host.name}-{machine}")
    return Connection(server.url, token, name)
