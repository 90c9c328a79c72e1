"""What connecting and disconnecting change in a host's files. Nothing is written until the files are saved."""

import re

from client.connect.connection import Connection, connection_file
from client.connect.files import SettingsFiles
from client.connect.hooks import add_hooks, hook_command, remove_hooks
from client.connect.server import Server
from client.hosts import Host, Mcp

# Another transport or another source of credentials, either of which would win over ours or clash with it.
RIVAL_MCP_KEYS = ("command", "args", "env", "cwd", "httpUrl", "bearer_token_env_var", "env_http_headers")
# Older versions of Lore's installer put its scripts among the user's own hooks.
LORE_SCRIPT = re.compile(r"lore.*/(rules|recall)-inject\.", re.IGNORECASE)


def connecting(host: Host, connection: Connection) -> SettingsFiles:
    files = SettingsFiles()
    connection.write(files[connection_file(host.name)])  # saved first, so that a run that fails later loses no token
    if host.lore_plugin_switch and files[host.lore_plugin_switch.file].get(*host.lore_plugin_switch.path):
        files[host.lore_plugin_switch.file].put(host.lore_plugin_switch.path, False)
    if host.hooks:
        remove_hooks(files, host.hooks, LORE_SCRIPT)
        add_hooks(files, host.hooks, hook_command(host.name))
    if host.mcp:
        _add_mcp(files, host.mcp, Server(connection.base_url).mcp_url(host.client_type), connection.api_token)
    if host.plugin_config:
        files[host.plugin_config].put((), {"base_url": connection.base_url, "api_token": connection.api_token})
        files[host.plugin_config].holds_token = True
    return files


def disconnecting(host: Host, stored: Connection | None) -> SettingsFiles:
    """An MCP entry or a config.json that `lore connect` did not write is left alone."""
    files = SettingsFiles()
    had_hooks = host.hooks and remove_hooks(files, host.hooks)
    if host.mcp and (stored or had_hooks):
        files[host.mcp.entry.file].remove(*host.mcp.entry.path)
    if host.plugin_config and stored and files[host.plugin_config].get("api_token") == stored.api_token:
        files[host.plugin_config].remove("base_url")
        files[host.plugin_config].remove("api_token")
    record = files[connection_file(host.name)]
    for key in list(record.get()):
        record.remove(key)
    return files


def earlier_setup(host: Host, stored: Connection | None) -> list[str]:
    """What connecting would replace that is not ours: Lore's own plugin, mostly."""
    files, found = SettingsFiles(), []
    if (switch := host.lore_plugin_switch) and files[switch.file].get(*switch.path):
        found.append(f"Lore's own plugin, turned on in {switch.file}")
    if host.lore_plugin_script and host.lore_plugin_script.exists():
        found.append(f"Lore's own plugin, {host.lore_plugin_script}")
    if host.hooks and remove_hooks(files, host.hooks, LORE_SCRIPT):
        found.append(f"Lore's own hooks, in {host.hooks.file}")
    if host.mcp and not stored and files[host.mcp.entry.file].get(*host.mcp.entry.path):
        found.append(f"an MCP server named lore, in {host.mcp.entry.file}")
    if host.plugin_config:
        token = files[host.plugin_config].get("api_token")
        if token and not (stored and stored.api_token == token):
            found.append(f"another token, in {host.plugin_config}")
    return found


def steps_left(host: Host, files: SettingsFiles) -> list[str]:
    if host.hooks and host.hooks.off_switch:
        switch, off = host.hooks.off_switch
        if files[switch.file].get(*switch.path) is off:
            name = ".".join(map(str, switch.path))
            return [f"Remove {name} from {switch.file}: it turns all hooks off.", *host.steps]
    return list(host.steps)


def _add_mcp(files: SettingsFiles, mcp: Mcp, url: str, token: str) -> None:
    file = files[mcp.entry.file]
    file.put(mcp.entry.path, {**mcp.fields, "url": url, mcp.headers_key: {"Authorization": f"Bearer {token}"}})
    for key in RIVAL_MCP_KEYS:
        file.remove(*mcp.entry.path, key)
    file.holds_token = True
