"""Connect a host or disconnect it, saying each step as it is taken."""

from collections.abc import Callable

from client.connect import edits
from client.connect.check import check_hook
from client.connect.connection import Connection, open_connection, stored_connection
from client.connect.files import SettingsFiles
from client.connect.server import Server
from client.hosts import LORE_PLUGINS, Host
from common.errors import Conflict, Invalid, Refusal

Say = Callable[[str], None]
# The server at an address, with the token that may be sent there.
ServerAt = Callable[[str], Server]

HIDDEN_TOKEN = "<token>"


def preview_connect(host: Host, server: Server, say: Say) -> None:
    """Asks nothing of the server."""
    _warn_of_plain_http(server, say)
    stored = stored_connection(host)
    for found in edits.earlier_setup(host, stored):
        say(f"Would replace {found}.")
    connection = stored if stored and stored.base_url == server.url else Connection(server.url, HIDDEN_TOKEN, "<name>")
    _preview(edits.connecting(host, connection), lambda line: say(line.replace(connection.api_token, HIDDEN_TOKEN)))


def connect_host(host: Host, server: Server, server_at: ServerAt, may_replace: Callable[[], bool], say: Say) -> None:
    _warn_of_plain_http(server, say)
    stored = stored_connection(host)
    # A rehearsal, so that a file which cannot be edited is refused before a token is made.
    edits.connecting(host, stored or Connection(server.url, HIDDEN_TOKEN)).check_writable()
    if earlier := edits.earlier_setup(host, stored):
        say("\n".join(f"Found {found}." for found in earlier))
        if not may_replace():
            keep = "" if host.plugin_config else f", or keep Lore's plugin with `lore connect {LORE_PLUGINS}`"
            raise Conflict(f"Nothing was changed. Run this again with --replace{keep}.")

    connection = open_connection(host, server, stored)
    files = edits.connecting(host, connection)
    _save(files, say)
    _retire_plugin_script(host, say)
    if stored and stored.api_token != connection.api_token:
        _revoke(stored, server_at, say)

    if host.hooks:
        say(f"Checked the hook: a session starts with {check_hook(host.name, host.hooks):,} characters of memory.")
    server.ping_mcp(connection.api_token)
    say("Checked MCP: the server answers.")
    token = f"the token {connection.token_name}" if connection.token_name else "the token that you gave"
    say(f"Connected {host.title} to {server.url}, with {token}.\n\nLeft for you:")
    for step in edits.steps_left(host, files):
        say(f"  - {step}")
    if server.is_local:
        say("  - Run `lore service install` to keep the server running from login.")


def preview_disconnect(host: Host, say: Say) -> None:
    stored = stored_connection(host)
    if stored and stored.token_name:
        say(f"Would revoke the token {stored.token_name}.")
    _preview(edits.disconnecting(host, stored), say)


def disconnect_host(host: Host, server_at: ServerAt, say: Say) -> None:
    stored = stored_connection(host)
    files = edits.disconnecting(host, stored)
    if not files.changed():
        say(f"Nothing to undo for {host.title}.")
        return
    _save(files, say)
    if stored:
        _revoke(stored, server_at, say)
    say(f"Disconnected {host.title}. The change takes effect at the next start.")


def _warn_of_plain_http(server: Server, say: Say) -> None:
    if server.url.startswith("http:") and not server.is_loopback:
        say(f"Warning: {server.url} is plain HTTP, so tokens and prompts cross the network unencrypted.")


def _preview(files: SettingsFiles, say: Say) -> None:
    for file in files.changed():
        say("\n  ".join([f"Would change {file.path}:", *file.changes]))
    say("Nothing was changed." if files.changed() else "Nothing would change.")


def _save(files: SettingsFiles, say: Say) -> None:
    files.save()
    for file in files.changed():
        say(f"{'Wrote' if file.path.exists() else 'Removed'} {file.path}")


def _retire_plugin_script(host: Host, say: Say) -> None:
    if (script := host.lore_plugin_script) and script.exists():
        try:
            say(f"Renamed Lore's plugin to {script.replace(script.with_name(f'{script.name}.off'))}")
        except OSError as error:
            raise Invalid(f"{script} cannot be renamed: {error.strerror}. Remove it, and run this again.") from error


def _revoke(connection: Connection, server_at: ServerAt, say: Say) -> None:
    """A server that is gone must not keep a host from being disconnected."""
    if not connection.token_name:
        return
    try:
        server_at(connection.base_url).revoke(connection.api_token)
        say(f"Revoked the token {connection.token_name}.")
    except Refusal as refusal:
        say(f"The token {connection.token_name} was not revoked. {refusal}")
        say(f"Revoke it in the console at {connection.base_url}, or there with `lore token`.")
