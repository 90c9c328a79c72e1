"""Our entries among a host's hooks."""

import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from client.connect.files import SettingsFile, SettingsFiles
from client.connect.jsonc import Key
from client.connect.plugin import plugin_command, plugin_script
from client.hook import start
from client.hosts import Hooks
from common.errors import NotFound

# Whatever the folder, so that a `lore` that has moved replaces its old entry.
OUR_COMMAND = re.compile(r"""(^|/)lore['"]? hook [\w-]+( \|\| true)?$""")
# Gemini CLI shows what a hook writes to stderr, such as Python's complaint about a script that has moved.
OR_ELSE = " 2>/dev/null || "


def hook_command(host_name: str) -> str:
    """The first way is the quick one, and the user's PYTHONPATH and folder cannot reach it.

    Its paths may not outlive an upgrade to another Python. It then fails before it reads the event, and `lore` runs.
    """
    quick = shlex.join([sys.executable, "-I", "-S", str(Path(start.__file__).absolute()), host_name])
    # Gemini CLI blocks the prompt on status 127, which is what the shell returns once `lore` is uninstalled.
    return f"{quick}{OR_ELSE}{shlex.quote(str(_lore_program()))} hook {host_name} || true"


def programs_of(command: str) -> list[str]:
    """Each way in which one of our commands tries to start the hook, up to the host's name."""
    return [way.rpartition(" ")[0] for way in command.removesuffix(" || true").split(OR_ELSE)]


def add_hooks(files: SettingsFiles, hooks: Hooks, command: str) -> None:
    file = files[hooks.file]
    if hooks.is_plugin:
        file.rewrite(plugin_script(hooks, command))
        return
    if hooks.file_version and file.get("version") is None:
        file.put(("version",), hooks.file_version)
    for event in hooks.events:
        if present := _handlers(file, hooks, event, OUR_COMMAND):
            # In place, since Codex's approval names a hook's position. The timeout may be the user's own by now.
            file.put((*present[0], "command"), command)
            _remove(file, hooks, present[1:])
        else:
            end = len(file.entries("hooks", event))
            handler = {"command": command, **hooks.fields} | (
                {"async": True} if event in hooks.background_events else {}
            )
            file.put(
                ("hooks", event, end), hooks.matcher(event) | ({"hooks": [handler]} if hooks.is_grouped else handler)
            )


def registered_commands(hooks: Hooks) -> dict[str, list[str]]:
    """Ours, by the host's event."""
    file = SettingsFile(hooks.file)
    if hooks.is_plugin:
        command = plugin_command(file.text)
        return {event: [command] if command else [] for event in hooks.events}
    return {
        event: [str(file.get(*path, "command")) for path in _handlers(file, hooks, event, OUR_COMMAND)]
        for event in hooks.events
    }


def remove_hooks(files: SettingsFiles, hooks: Hooks, command: re.Pattern[str] = OUR_COMMAND) -> bool:
    """Whether there were any."""
    file = files[hooks.file]
    if hooks.is_plugin and command.search(plugin_command(file.text)):
        file.rewrite("")
        return True
    found = [path for event in hooks.events for path in _handlers(file, hooks, event, command)]
    _remove(file, hooks, found)
    if found and file.get() == {"version": hooks.file_version}:
        file.remove("version")
    return bool(found)


def _handlers(file: SettingsFile, hooks: Hooks, event: str, command: re.Pattern[str]) -> list[tuple[Key, ...]]:
    def inside(*path: Key) -> list[tuple[Key, ...]]:
        return [(*path, index) for index in range(len(file.entries(*path)))]

    paths = inside("hooks", event)
    if hooks.is_grouped:
        paths = [path for group in paths for path in inside(*group, "hooks")]
    return [path for path in paths if command.search(str(file.get(*path, "command")))]


def _remove(file: SettingsFile, hooks: Hooks, handlers: list[tuple[Key, ...]]) -> None:
    for path in reversed(handlers):
        is_last_of_group = hooks.is_grouped and len(file.entries(*path[:-1])) == 1
        file.remove(*(path[:-2] if is_last_of_group else path))


def _lore_program() -> Path:
    """Links are not followed: the one that pipx or uv puts on PATH outlives an upgrade."""
    for candidate in (sys.argv[0], Path(sysconfig.get_path("scripts"), "lore"), shutil.which("lore")):
        if candidate and Path(candidate).name == "lore" and Path(candidate).is_file():
            return Path(candidate).absolute()
    raise NotFound("The hooks need the `lore` program, which is not on PATH. Install this package with pip or uv.")
