"""How each real program is pointed at the mock model, with telemetry and update checks off.

Each keeps its default model name, since a host picks its tools and prompts by that name.
"""

import json
from dataclasses import dataclass, field

import tomlkit


@dataclass(frozen=True)
class Program:
    client_type: str
    command: list[str]  # the prompt follows
    environment: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # by their path in the home
    has_subagent_hook: bool = True


def programs(model_url: str) -> dict[str, Program]:
    codex_settings = {
        "model_provider": "mock",
        "check_for_update_on_startup": False,
        "analytics": {"enabled": False},
        "feedback": {"enabled": False},
        "features": {"plugins": False, "apps": False},  # both fetch catalogues at start
        "model_providers": {"mock": {"name": "mock", "base_url": f"{model_url}/v1", "wire_api": "responses"}},
    }
    gemini_settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    opencode_settings = {
        "enabled_providers": ["anthropic"],
        "provider": {"anthropic": {"options": {"baseURL": f"{model_url}/v1", "apiKey": "mock"}}},
        "share": "disabled",
    }
    return {
        "claude-code": Program(
            "claudecode",
            ["claude", "--allowedTools", "mcp__lore__lore_get_node,Bash", "--print"],
            {
                "ANTHROPIC_BASE_URL": model_url,
                "ANTHROPIC_API_KEY": "mock",
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
                "DISABLE_AUTOUPDATER": "1",
            },
        ),
        "codex": Program(
            "codex",
            # The second flag stands for the approval that a user gives in /hooks.
            ["codex", "exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"],
            files={".codex/config.toml": tomlkit.dumps(codex_settings)},
        ),
        "gemini": Program(
            "gemini",
            ["gemini", "--allowed-tools", "mcp_lore_lore_get_node,run_shell_command", "--prompt"],
            {"GOOGLE_GEMINI_BASE_URL": model_url, "GEMINI_API_KEY": "mock", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
            {".gemini/settings.json": "// The user's own settings\n" + json.dumps(gemini_settings, indent=2)},
            has_subagent_hook=False,
        ),
        "copilot": Program(
            "copilot",
            ["copilot", "--allow-tool=shell", "--allow-tool=lore(lore_get_node)", "--prompt"],
            {
                "COPILOT_OFFLINE": "true",
                "COPILOT_AUTO_UPDATE": "false",
                "COPILOT_PROVIDER_TYPE": "anthropic",
                "COPILOT_PROVIDER_BASE_URL": model_url,
                "COPILOT_PROVIDER_API_KEY": "mock",
                "COPILOT_MODEL": "claude-sonnet-4.6",  # with a provider of one's own it has no default
            },
            has_subagent_hook=False,
        ),
        "opencode": Program(
            "opencode",
            ["opencode", "run"],
            {
                **{
                    f"OPENCODE_DISABLE_{name}": "1"
                    for name in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
                },
                # At start it tries to install a package for plugins, which ours does not need.
                "npm_config_registry": model_url,
                "npm_config_offline": "true",
            },
            {".config/opencode/opencode.json": json.dumps(opencode_settings)},
        ),
    }
