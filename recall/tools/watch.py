"""What a hook needs to drop routine calls without a request. `common.tool_calls.may_matter` reads it."""

from typing import Any

from memories.index.edition import once_an_edition
from memories.index.mentions import COMMAND_KEY, GLOB_KEY, NAME_KEY
from memories.index.shelves import docs_shelves
from memories.visibility import Visibility
from recall.settings import ON_TOOL_CALLS
from recall.tools.leads import keys_under, own_scopes
from settings_app.declarations import Values

MAX_GLOBS, MAX_NAMES, MAX_COMMANDS = 200, 2000, 1000  # the hook reads them on every call
EVERY_FILE = "**"


def tool_watch(visibility: Visibility, settings: Values) -> dict[str, Any]:
    if not settings[ON_TOOL_CALLS]:
        return {"on": False, "globs": [], "names": [], "commands": []}
    return {"on": True, **_watched_once(visibility, *docs_shelves())}


def _watched(visibility: Visibility, *_shelves: str) -> dict[str, list[str]]:
    """The shelves of docs are an argument because the answer depends on them, and they are no part of the edition."""
    scopes = own_scopes(visibility)

    def listed(sign: str, most: int) -> list[str]:
        return list(dict.fromkeys(key for scope in scopes for key in keys_under(sign, scope, most + 1)))

    globs, names = listed(GLOB_KEY, MAX_GLOBS), listed(NAME_KEY, MAX_NAMES)
    if len(globs) > MAX_GLOBS or len(names) > MAX_NAMES:
        globs, names = [EVERY_FILE], []
    return {"globs": globs, "names": names, "commands": listed(COMMAND_KEY, MAX_COMMANDS)[:MAX_COMMANDS]}


_watched_once = once_an_edition(_watched, kept=32)  # the hook asks with every prompt
