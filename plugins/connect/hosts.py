"""Where each host keeps its hooks and MCP servers, and how it wants them written."""

import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plugins.connect.jsonc import Key
from plugins.hook import events
from plugins.hook.config import client_folder, shared_file
from plugins.hook.run import DEFAULT_TIMEOUT_MS

LORE_PLUGINS = "lore-plugins"
PLUGIN_HOSTS = ("hermes", "openclaw", "pi", "zcode", "dsh")
# The hook must give up before its host does, to be able to say so.
HOOK_TIMEOUT_S = DEFAULT_TIMEOUT_MS // 1000 + 5


@dataclass(frozen=True)
class Setting:
    file: Path
    path: tuple[Key, ...]


@dataclass(frozen=True)
class Hooks:
    file: Path
    dialect: events.Host
    fields: dict[str, Any]
    is_grouped: bool = True  # handlers sit in groups that share a matcher
    file_version: int | None = None
    off_switch: tuple[Setting, bool] | None = None  # and the value that turns all hooks off

    @property
    def event_names(self) -> tuple[str, str]:
        return self.dialect.start_event, self.dialect.prompt_event


@dataclass(frozen=True)
class Mcp:
    entry: Setting
    fields: dict[str, Any] = field(default_factory=dict)
    headers_key: str = "headers"


@dataclass(frozen=True)
class Host:
    name: str
    title: str
    folder: Path
    program: str = ""
    client_type: str = ""
    hooks: Hooks | None = None
    mcp: Mcp | None = None
    plugin_config: Path | None = None
    lore_plugin_switch: Setting | None = None
    lore_plugin_script: Path | None = None
    steps: tuple[str, ...] = ()

    @property
    def is_installed(self) -> bool:
        return self.folder.is_dir() or bool(shutil.which(self.program))


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable, "").strip() or default).expanduser().absolute()


def _claude_code() -> Host:
    folder = _folder("CLAUDE_CONFIG_DIR", Path.home() / ".claude")
    settings = folder / "settings.json"
    return Host(
        "claude-code",
        "Claude Code",
        folder,
        program="claude",
        client_type="claudecode",
        hooks=Hooks(
            settings,
            events.HOSTS["claude-code"],
            {"type": "command", "timeout": HOOK_TIMEOUT_S},
            off_switch=(Setting(settings, ("disableAllHooks",)), True),
        ),
        mcp=Mcp(
            Setting(_folder("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json", ("mcpServers", "lore")),
            # Otherwise the model sees only the tools' names, and must search for one before it can open a memory.
            {"type": "http", "alwaysLoad": True},
        ),
        lore_plugin_switch=Setting(settings, ("enabledPlugins", "lore@lore")),
        steps=("Restart Claude Code. It runs hooks only in folders that you have trusted.",),
    )


def _codex() -> Host:
    folder = _folder("CODEX_HOME", Path.home() / ".codex")
    config = folder / "config.toml"
    return Host(
        "codex",
        "Codex",
        folder,
        program="codex",
        client_type="codex",
        hooks=Hooks(
            folder / "hooks.json",
            events.HOSTS["codex"],
            {"type": "command", "timeout": HOOK_TIMEOUT_S},
            off_switch=(Setting(config, ("features", "hooks")), False),
        ),
        mcp=Mcp(Setting(config, ("mcp_servers", "lore")), headers_key="http_headers"),
        lore_plugin_switch=Setting(config, ("plugins", "lore@lore", "enabled")),
        steps=("Restart Codex, type /hooks and approve the two `lore hook` entries. It skips them until you do.",),
    )


def _gemini() -> Host:
    folder = _folder("GEMINI_CLI_HOME", Path.home()) / ".gemini"
    settings = folder / "settings.json"
    return Host(
        "gemini",
        "Gemini CLI",
        folder,
        program="gemini",
        client_type="gemini",
        hooks=Hooks(
            settings,
            events.HOSTS["gemini"],
            {"name": "lore", "type": "command", "timeout": HOOK_TIMEOUT_S * 1000},
            off_switch=(Setting(settings, ("hooksConfig", "enabled")), False),
        ),
        # With no timeout, a server that hangs holds up the start for a minute.
        mcp=Mcp(Setting(settings, ("mcpServers", "lore")), {"type": "http", "timeout": HOOK_TIMEOUT_S * 1000}),
        steps=("Restart Gemini CLI. It runs hooks and MCP servers only in folders that you have trusted.",),
    )


def _cursor() -> Host:
    folder = Path.home() / ".cursor"
    return Host(
        "cursor",
        "Cursor",
        folder,
        program="cursor",
        client_type="cursor",
        hooks=Hooks(
            folder / "hooks.json",
            events.HOSTS["cursor"],
            {"timeout": HOOK_TIMEOUT_S},
            is_grouped=False,
            file_version=1,
        ),
        mcp=Mcp(Setting(folder / "mcp.json", ("mcpServers", "lore"))),
        steps=("Restart Cursor.",),
    )


def _opencode() -> Host:
    folder = _folder("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode"
    commented = folder / "opencode.jsonc"
    return Host(
        "opencode",
        "OpenCode",
        folder,
        program="opencode",
        client_type="opencode",
        mcp=Mcp(
            Setting(commented if commented.exists() else folder / "opencode.json", ("mcp", "lore")),
            {"type": "remote", "oauth": False},  # or a revoked token would open a browser
        ),
        lore_plugin_script=folder / "plugins" / "lore-memory.js",
        steps=("Restart OpenCode. It has no command hooks, so it gets the tools, but no recall on each prompt.",),
    )


def _lore_plugins() -> Host:
    """They all read one file, so they are connected together and share a token."""
    return Host(
        LORE_PLUGINS,
        "Lore's own plugins",
        client_folder(),
        plugin_config=shared_file(),
        steps=(
            "Install Lore's plugin in the host, if it is not there, and restart the host.",
            "In OpenClaw and Pi, remove the plugin's baseUrl and apiToken options: they override config.json.",
        ),
    )


HOSTS = {
    "claude-code": _claude_code,
    "codex": _codex,
    "gemini": _gemini,
    "cursor": _cursor,
    "opencode": _opencode,
    **dict.fromkeys([*PLUGIN_HOSTS, LORE_PLUGINS], _lore_plugins),
}


def installed_hosts() -> dict[str, Host]:
    def is_installed(name: str, host: Host) -> bool:
        if name in PLUGIN_HOSTS:
            return (Path.home() / f".{name}").is_dir()
        return name != LORE_PLUGINS and host.is_installed

    return {name: host for name, describe in HOSTS.items() if is_installed(name, host := describe())}
