"""All that the client knows of each host: its events, where it keeps hooks and MCP servers, and in which form.

The hook reads this on every prompt, so it holds to the hook's rule on imports.
"""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from client.hook.config import client_folder, shared_file
from common.events import HOOK_TEXT_BYTES, PROMPT_SUBMIT, SESSION_START, SUBAGENT_START, TOOL_DONE, TURN_END
from common.tool_calls import COMMAND, EDIT, READ

LORE_PLUGINS = "lore-plugins"
PLUGIN_HOSTS = ("hermes", "openclaw", "pi", "zcode", "dsh")
DEFAULT_TIMEOUT_MS = 10_000
# The hook must give up before its host does, to be able to say so.
HOOK_TIMEOUT_S = DEFAULT_TIMEOUT_MS // 1000 + 5
MID_TURN_TIMEOUT_MS = 3000  # nobody has asked for anything then
INSTRUCTIONS_FILE = "instructions.md"
CLAUDE_STYLE_EVENTS = {
    "SessionStart": SESSION_START,
    "UserPromptSubmit": PROMPT_SUBMIT,
    "SubagentStart": SUBAGENT_START,
    "Stop": TURN_END,
    "PostToolUse": TOOL_DONE,
}


class Setting(NamedTuple):
    file: Path
    path: tuple[str | int, ...]


class Forgetting(NamedTuple):
    """How to tell that a host has dropped the session-start text, where it does not ask for it again."""

    unheard_source: str  # of a session start whose output it ignores
    compaction_record: bytes  # what a compaction adds to its transcript


class Hooks(NamedTuple):
    file: Path
    events: Mapping[str, str]  # our name for each, by the host's
    fields: dict[str, Any]
    max_bytes: int | None = HOOK_TEXT_BYTES
    notice_keys: tuple[str, ...] = ("systemMessage",)  # where a line for the user goes
    is_grouped: bool = True  # handlers sit in groups that share a matcher
    file_version: int | None = None
    off_switch: tuple[Setting, bool] | None = None  # and the value that turns all hooks off
    forgetting: Forgetting | None = None
    tools: Mapping[str, str] = {}  # the kind of each that we watch, by the host's name for it
    background_events: tuple[str, ...] = ()  # the host does not wait for these, and hands their text over later
    answer_record: bytes = b""  # what begins an answer in its transcript, if the end of a turn does not bring it

    @property
    def is_plugin(self) -> bool:
        return self.file.suffix == ".js"

    def matcher(self, event: str) -> dict[str, str]:
        """With it, other tools do not start the hook at all."""
        return {"matcher": f"^({'|'.join(self.tools)})$"} if self.events[event] == TOOL_DONE else {}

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
    client_type: str = ""
    hooks: Hooks | None = None
    mcp: Mcp | None = None
    headless: Callable[[Path, LookUp], Headless] | None = None  # given the folder where it will run
    plugin_config: Path | None = None
    lore_plugin_switch: Setting | None = None
    lore_plugin_script: Path | None = None
    steps: tuple[str, ...] = ()


def _folder(variable: str, default: str) -> Path:
    """`Path.expanduser` raises where the home is unknown, which must not cost the hook its notice."""
    return Path(os.path.expanduser(os.environ.get(variable, "").strip() or default)).absolute()  # noqa: PTH111


def _claude_code() -> Host:
    folder = _folder("CLAUDE_CONFIG_DIR", "~/.claude")
    settings = folder / "settings.json"
    return Host(
        "claude-code",
        "Claude Code",
        folder,
        program="claude",
        client_type="claudecode",
        hooks=Hooks(
            settings,
            CLAUDE_STYLE_EVENTS | {"PostToolUseFailure": TOOL_DONE},
            {"type": "command", "timeout": HOOK_TIMEOUT_S},
            off_switch=(Setting(settings, ("disableAllHooks",)), True),
            tools={"Bash": COMMAND, "Read": READ, "Edit": EDIT, "Write": EDIT, "NotebookEdit": EDIT},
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
        client_type="codex",
        hooks=Hooks(
            folder / "hooks.json",
            CLAUDE_STYLE_EVENTS,
            {"type": "command", "timeout": HOOK_TIMEOUT_S},
            off_switch=(Setting(config, ("features", "hooks")), False),
            tools={"Bash": COMMAND, "apply_patch": EDIT},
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
        client_type="gemini",
        hooks=Hooks(
            settings,
            {
                "SessionStart": SESSION_START,
                "BeforeAgent": PROMPT_SUBMIT,
                "AfterAgent": TURN_END,
                "AfterTool": TOOL_DONE,
            },
            {"name": "lore", "type": "command", "timeout": HOOK_TIMEOUT_S * 1000},
            max_bytes=None,
            off_switch=(Setting(settings, ("hooksConfig", "enabled")), False),
            # Its PreCompress event is no use: it fires before every request, and not after a compression.
            forgetting=Forgetting("clear", b'{"text":"Got it. Thanks for the additional context!"}'),
            tools={"run_shell_command": COMMAND, "read_file": READ, "replace": EDIT, "write_file": EDIT},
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
        client_type="cursor",
        hooks=Hooks(
            folder / "hooks.json",
            # Its postToolUseFailure can add no text.
            {
                "sessionStart": SESSION_START,
                "beforeSubmitPrompt": PROMPT_SUBMIT,
                "afterAgentResponse": TURN_END,
                "postToolUse": TOOL_DONE,
            },
            {"timeout": HOOK_TIMEOUT_S},
            # It may not show a message at session start, so the agent is told as well.
            notice_keys=("user_message", "additional_context"),
            is_grouped=False,
            file_version=1,
            tools={"Shell": COMMAND, "Read": READ, "Write": EDIT},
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
        client_type="copilot",
        hooks=Hooks(
            folder / "hooks" / "lore.json",
            # Under these names its payloads are like Claude Code's. That of a subagent's start has no id.
            {native: name for native, name in CLAUDE_STYLE_EVENTS.items() if name != SUBAGENT_START},
            {"type": "command", "timeout": HOOK_TIMEOUT_S},
            notice_keys=("systemMessage", "additionalContext"),
            is_grouped=False,
            file_version=1,
            off_switch=(Setting(folder / "settings.json", ("disableAllHooks",)), True),
            # A payload has the first names, and a matcher is documented to see the second.
            tools={"Bash": COMMAND, "Read": READ, "Edit": EDIT, "Write": EDIT}
            | {"bash": COMMAND, "view": READ, "edit": EDIT, "create": EDIT},
            answer_record=b'{"type":"assistant.message"',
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
        client_type="opencode",
        hooks=Hooks(
            folder / "plugins" / "lore-hook.js",
            {
                "session.created": SESSION_START,
                "chat.message": PROMPT_SUBMIT,
                "session.idle": TURN_END,
                "tool.execute.after": TOOL_DONE,
            },
            {"timeout": HOOK_TIMEOUT_S * 1000},
            max_bytes=None,
            notice_keys=("notice",),
            tools={"bash": COMMAND, "read": READ, "edit": EDIT, "write": EDIT, "apply_patch": EDIT},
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
    "copilot": _copilot,
    "opencode": _opencode,
    **dict.fromkeys([*PLUGIN_HOSTS, LORE_PLUGINS], _lore_plugins),
}


def hooked_hosts() -> list[str]:
    return [name for name, describe in HOSTS.items() if describe().hooks]
