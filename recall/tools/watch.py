"""What a hook needs to drop routine calls without a request. `common.tool_calls.may_matter` reads it."""

from typing import Any

from memories.index.mentions import COMMAND_KEY, GLOB_KEY, NAME_KEY
from memories.visibility import Visibility
from recall.settings import ON_TOOL_CALLS
from recall.tools.leads import keys_under, own_scopes
from settings_app.declarations import Values

MAX_GLOBS, MAX_NAMES, MAX_COMMANDS = 200, 2000, 1000  # the hook reads them on every call
EVERY_FILE = "**"


def tool_watch(visibility: Visibility, settings: Values) -> dict[str, Any]:
    scopes = own_scopes(visibility) if settings[ON_TOOL_CALLS] else []

    def listed(sign: str, most: int) -> list[str]:
        return list(dict.fromkeys(key for scope in scopes for key in keys_under(sign, scope, most + 1)))

    globs, names = listed(GLOB_KEY, MAX_GLOBS), listed(NAME_KEY, MAX_NAMES)
    if len(globs) > MAX_GLOBS or len(names) > MAX_NAMES:
        globs, names = [EVERY_FILE], []
    commands = listed(COMMAND_KEY, MAX_COMMANDS)[:MAX_COMMANDS]
    return {"on": settings[ON_TOOL_CALLS], "globs": globs, "names": names, "commands": commands}
