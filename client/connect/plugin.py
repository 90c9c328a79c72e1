"""The script that runs the hook in OpenCode, which has no command hooks."""

import json
import re
from pathlib import Path

from client.hosts import Hooks

SETTINGS_LINE = re.compile(r"^const HOOK = (\{.*\});$", re.MULTILINE)


def plugin_script(hooks: Hooks, command: str) -> str:
    settings = json.dumps({"command": command, **hooks.fields, "tools": list(hooks.dialect.tools)})
    template = Path(__file__).with_name("opencode.js").read_text(encoding="utf-8")
    return SETTINGS_LINE.sub(lambda _: f"const HOOK = {settings};", template)


def plugin_command(script: str) -> str:
    """Blank if the script is not ours."""
    try:
        return str(json.loads(SETTINGS_LINE.findall(script)[0])["command"])
    except (LookupError, ValueError):
        return ""
