"""Where each host keeps hooks and MCP servers, and in which form. `client.hook.dialects` has its events and tools."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from client.hook.config import client_folder, shared_file
from client.hook.dialects import DEFAULT_TIMEOUT_MS, DIALECTS, Dialect
from common.events import SESSION_START, TOOL_DONE

LORE_PLUGINS = "lore-plugins"
PLUGIN_HOSTS = ("hermes", "openclaw", "pi", "zcode", "dsh")
# The hook must give up before its host does, to be able to say so.
HOOK_TIMEOUT_S = DEFAULT_TIMEOUT_MS // 1000 + 5
INSTRUCTIONS_FILE = "instructions.md"


class Setting(NamedTuple):
    file: Path
    path: tuple[str | int, ...]


class Hooks(NamedTuple):
    file: Path
    dialect: Dialect
    fields: dict[str, Any]
    is_grouped: bool = True  # handlers sit in groups that share a matcher
    file_version: int | None = None
    off_switch: tuple[Setting, bool] | None = None  # and the value that turns all hooks off
    background_events: tuple[str, ...] = ()  # the host does not wait for these, and hands their text over later

    @property
    def events(self) -> dict[str, str]:
        return self.dialect.events

    @property
    def is_plugin(self) -> bool:
        return self.file.suffix == ".js"

    def matcher(self, event: str) -> dict[str, str]:
        """With it, other tools do not start the hook at all."""
        return {"matcher": f"^({'|'.join(self.dialect.tools)})$"} if self.events[event] == TOOL_DONE else {}

    @property
    def start_event(self) -> str:
        return next(native for native, name in self.events.items() if name == SESSION_START)


class Mcp(NamedTuple):
    entry: Setting
    fields: Mapping[str, Any] = {}
    headers_key: str = "headers"


class Headless(NamedTuple):
    """How its program answers standard input once, with no tools and no hooks, by `INSTRUCTIONS_FILE`."""

    arguments: list[str]
    files: Mapping[str, str] = {}  # by their path in the folder where it runs
    environment: Mapping[str, str] = {}
    default_model: str = ""


LookUp = Callable[..., Any]  # runs the program with these arguments, and reads the JSON that it prints


class Host(NamedTuple):
    name: str
    title: str
    folder: Path
    program: str = ""
    hooks: Hooks | None = None
    mcp: Mcp | None = None
    headless: Callable[[Path, LookUp], Headless] | None = None  # given the folder where it will run
    plugin_config: Path | None = None
    lore_plugin_switch: Setting | None = None
    lore_plugin_script: Path | None = None
    steps: tuple[str, ...] = ()

    @property
    def client_type(self) -> str:
        return self.hooks.dialect.client_type if self.hooks else ""


def _folder(variable: str, default: str) -> Path:
    """`Path.expanduser` raises where the home is unknown, which a variable may make up for."""
    return Path(os.path.expanduser(os.environ.get(variable, "").strip() or default)).absolute()  # noqa: PTH111


def _claude_code() -> Host:
    folder = _folder("CLAUDE_CONFIG_DIR", "~/.claude")
    settings = folder / "settings.json"
    return Host(
        "claude-code",
        "Claude Code",
        folder,
        program="claude",
        hooks=Hooks(
            settings,
            DIALECTS["claude-code"],
            {"type": "command", "timeout": HOOK_TIMEOUT_S},
            off_switch=(Setting(settings, ("disableAllHooks",)), True),
            # A failure has an event of its own, whose memory should come with the error.
            background_events=("PostToolUse",),
        ),
        mcp=Mcp(
            Setting(_folder("CLAUDE_CONFIG_DIR", "~") / ".claude.json", ("mcpServers", "lore")),
            # Otherwise the model sees only the tools' names, and must search for one before it can open a memory.
            {"type": "http", "alwaysLoad": True},
        ),
        headless=_claude_code_headless,
        lore_plugin_switch=Setting(settings, ("enabledPlugins", "lore@lore")),
        steps=("Restart Claude Code. It runs hooks only in folders that you have trusted.",),
    )


def _claude_code_headless(folder: Path, look_up: LookUp) -> Headless:
    """`--bare` would do as much, but does not use a subscription's login."""
    return Headless(
        [
            *("--print", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"),
            *("--settings", '{"disableAllHooks":true}', "--system-prompt-file", str(folder / INSTRUCTIONS_FILE)),
        ]
    )


def _codex() -> Host:
    folder = _folder("CODEX_HOME", "~/.codex")
    config = folder / "config.toml"
    return Host(
        "codex",
        "Codex",
        folder,
        program="codex",
        hooks=Hooks(
            folder / "hooks.json",
            DIALECTS["codex"],
            {"type": "command", "timeout": HOOK_TIMEOUT_S},
            off_switch=(Setting(config, ("features", "hooks")), False),
        ),
        # Otherwise its default model gets no schemas, and must search for a tool before it can open a memory.
        mcp=Mcp(Setting(config, ("mcp_servers", "lore")), {"omit_tools_from": ["deferred"]}, "http_headers"),
        headless=_codex_headless,
        lore_plugin_switch=Setting(config, ("plugins", "lore@lore", "enabled")),
        steps=("Restart Codex, type /hooks and approve each `lore hook` entry. It skips them until you do.",),
    )


def _codex_headless(folder: Path, look_up: LookUp) -> Headless:
    """No one switch turns its tools off. They come from features, from each MCP server, and from the model's entry
    in its catalogue. `--ignore-user-config` would drop the user's provider too.
    """
    features = (
        *("hooks", "plugins", "apps", "memories", "goals", "multi_agent", "multi_agent_v2", "code_mode"),
        *("code_mode_only", "shell_tool", "view_image", "image_generation", "sleep_tool", "tool_suggest"),
        *("browser_use", "computer_use", "unbounded_connection_retries"),
    )
    off = [f"--config=features.{name}=false" for name in features]
    toolless = dict.fromkeys(("tool_mode", "multi_agent_version", "apply_patch_tool_type")) | {
        "experimental_supported_tools": [],
        "supports_search_tool": False,
    }
    catalogue = {"models": [model | toolless for model in look_up("debug", "models", *off)["models"]]}
    servers = (json.dumps(each["name"], ensure_ascii=False) for each in look_up("mcp", "list", "--json", *off))
    settings = [
        "mcp_servers={" + ",".join(f"{name}={{enabled=false}}" for name in servers) + "}",
        f"model_catalog_json={folder / 'models.json'}",
        f"model_instructions_file={folder / INSTRUCTIONS_FILE}",
        *("web_search=disabled", "notify=[]", "project_doc_max_bytes=0", "skills.include_instructions=false"),
        *("tools.experimental_request_user_input.enabled=false", "tools.update_plan.enabled=false"),
        *("include_environment_context=false", "include_permissions_instructions=false"),
    ]
    arguments = ["exec", "--skip-git-repo-check", "--ephemeral", "--sandbox=read-only", *off]
    return Headless([*arguments, *(f"--config={each}" for each in settings)], {"models.json": json.dumps(catalogue)})


def _gemini() -> Host:
    folder = _folder("GEMINI_CLI_HOME", "~") / ".gemini"
    settings = folder / "settings.json"
    return Host(
        "gemini",
        "Gemini CLI",
        folder,
        program="gemini",
        hooks=Hooks(
            settings,
            DIALECTS["gemini"],
            {"name": "lore", "type": "command", "timeout": HOOK_TIMEOUT_S * 1000},
            off_switch=(Setting(settings, ("hooksConfig", "enabled")), False),
        ),
        # With no timeout, a server that hangs holds up the start for a minute.
        mcp=Mcp(Setting(settings, ("mcpServers", "lore")), {"type": "http", "timeout": HOOK_TIMEOUT_S * 1000}),
        headless=_gemini_headless,
        steps=("Restart Gemini CLI. It runs hooks and MCP servers only in folders that you have trusted.",),
    )


def _gemini_headless(folder: Path, look_up: LookUp) -> Headless:
    """Only a trusted folder's settings turn its hooks and tools off."""
    settings = {
        "hooksConfig": {"enabled": False},
        "tools": {"core": [], "discoveryCommand": ""},
        "skills": {"enabled": False},
        "experimental": {"enableAgents": False},
        "context": {"includeDirectoryTree": False},
    }
    return Headless(
        ["--extensions", "none", "--allowed-mcp-server-names", "none", "--output-format", "text", "--prompt", ""],
        {".gemini/settings.json": json.dumps(settings)},
        {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_SYSTEM_MD": str(folder / INSTRUCTIONS_FILE)},
        default_model="flash",  # with none, it first sends the whole text to another model, which chooses one
    )


def _cursor() -> Host:
    folder = _folder("HOME", "~") / ".cursor"
    return Host(
        "cursor",
        "Cursor",
        folder,
        program="cursor",
        hooks=Hooks(
            folder / "hooks.json",
            DIALECTS["cursor"],
            {"timeout": HOOK_TIMEOUT_S},
            is_grouped=False,
            file_version=1,
        ),
        mcp=Mcp(Setting(folder / "mcp.json", ("mcpServers", "lore"))),
        steps=("Restart Cursor.",),
    )


def _copilot() -> Host:
    folder = _folder("COPILOT_HOME", "~/.copilot")
    return Host(
        "copilot",
        "Copilot CLI",
        folder,
        program="copilot",
        hooks=Hooks(
            folder / "hooks" / "lore.json",
            DIALECTS["copilot"],
            {"type": "command", "timeout": HOOK_TIMEOUT_S},
            is_grouped=False,
            file_version=1,
            off_switch=(Setting(folder / "settings.json", ("disableAllHooks",)), True),
        ),
        mcp=Mcp(Setting(folder / "mcp-config.json", ("mcpServers", "lore")), {"type": "http", "tools": ["*"]}),
        steps=("Restart Copilot CLI.",),
    )


def _opencode() -> Host:
    folder = _folder("XDG_CONFIG_HOME", "~/.config") / "opencode"
    commented = folder / "opencode.jsonc"
    return Host(
        "opencode",
        "OpenCode",
        folder,
        program="opencode",
        hooks=Hooks(
            folder / "plugins" / "lore-hook.js",
            DIALECTS["opencode"],
            {"timeout": HOOK_TIMEOUT_S * 1000},
        ),
        mcp=Mcp(
            Setting(commented if commented.exists() else folder / "opencode.json", ("mcp", "lore")),
            # With OAuth a revoked token would open a browser, and with no timeout a hanging server costs a minute.
            {"type": "remote", "oauth": False, "timeout": HOOK_TIMEOUT_S * 1000},
        ),
        lore_plugin_script=folder / "plugins" / "lore-memory.js",
        steps=("Restart OpenCode.",),
    )


def _lore_plugins() -> Host:
    """They all read one file, so they are connected together and share a token."""
    return Host(
        LORE_PLUGINS,
        "Lore's own plugins",
        Path(client_folder()),
        plugin_config=Path(shared_file()),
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
    "copilot": _copilot,
    "opencode": _opencode,
    **dict.fromkeys([*PLUGIN_HOSTS, LORE_PLUGINS], _lore_plugins),
}


def hooked_hosts() -> list[str]:
    return list(DIALECTS)
