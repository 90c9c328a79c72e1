"""The hook, run once as its host would run it."""

import json
import subprocess
import tempfile

from client.connect.connection import Connection, stored_connection
from client.connect.files import SettingsFile
from client.connect.hooks import hook_command, programs_of, registered_commands
from client.connect.plugin import plugin_command, plugin_script
from client.hosts import HOOK_TIMEOUT_S, Hooks, Host
from common.errors import ConnectionTestFailed, Refusal
from common.events import PROMPT_SUBMIT, SESSION_START

# Every release has registered these, except in a plugin. A connection that lacks only others is merely older.
ESSENTIAL_EVENTS = (SESSION_START, PROMPT_SUBMIT)


def check_hook(host_name: str, hooks: Hooks) -> int:
    """How many characters a session starts with."""
    command = hook_command(host_name)
    # An empty folder, because the current one's project may have turned memory off.
    with tempfile.TemporaryDirectory(prefix="lore-connect-") as folder:
        event = {"hook_event_name": hooks.start_event, "source": "startup", "cwd": folder}
        try:
            done = subprocess.run(
                command, shell=True, input=json.dumps(event).encode(), capture_output=True, timeout=HOOK_TIMEOUT_S
            )
        except subprocess.TimeoutExpired as error:
            raise _failure(command, f"no answer in {HOOK_TIMEOUT_S} s") from error
    try:
        reply = json.loads(done.stdout)
        if hooks.dialect.notice_keys[0] in reply:  # some hosts get the notice in the place of the memory
            raise KeyError(hooks.dialect.notice_keys[0])
        fields = reply.get("hookSpecificOutput", reply)
        return len(fields.get("additional_context") or fields.get("systemContext") or fields["additionalContext"])
    except (ValueError, KeyError) as error:
        raise _failure(command, (done.stdout + done.stderr).decode(errors="replace").strip() or "nothing") from error


def hook_fault(host: Host) -> str:
    """Why a connected host cannot start its hook, and the fix. Such a hook is silent, and records no failure."""
    try:
        if not (host.hooks and (stored := stored_connection(host))):
            return ""
        commands = registered_commands(host.hooks)
    except Refusal as refusal:
        return str(refusal)
    fix = _reconnect(host, stored)
    essential = () if host.hooks.is_plugin else ESSENTIAL_EVENTS
    if missing := [event for event, found in commands.items() if not found and host.hooks.events[event] in essential]:
        return f"{host.hooks.file} has no `lore hook` for {missing[0]}. {fix}"
    for programs in _programs(commands):
        if not any(map(_starts, programs)):
            return f"Its hook runs {programs[-1]}, which has moved or no longer starts, so it gets no memory. {fix}"
    return ""


def connection_gap(host: Host) -> str:
    """What a working connection lacks that `lore connect` now sets up, and the fix."""
    try:
        if not (stored := stored_connection(host)):
            return ""
        commands = registered_commands(host.hooks) if host.hooks else {}
        events = [event for event, found in commands.items() if not found]
        lacking = [f"a hook for {', '.join(events)}"] if events else []
        if host.hooks and host.hooks.is_plugin:
            script = SettingsFile(host.hooks.file).text
            lacking = [] if script == plugin_script(host.hooks, plugin_command(script)) else ["the current plugin"]
        for programs in _programs(commands):
            lacking += ["the command that starts the hook faster"] if len(programs) == 1 else []
            lacking += [f"{program}, which has moved" for program in programs if not _starts(program)]
        if host.mcp and isinstance(entry := SettingsFile(host.mcp.entry.file).get(*host.mcp.entry.path), dict):
            lacking += [f"the MCP setting {key}" for key in host.mcp.fields if key not in entry]
    except Refusal as refusal:
        return str(refusal)
    return f"Its connection works, but lacks {' and '.join(lacking)}. {_reconnect(host, stored)}" if lacking else ""


def _reconnect(host: Host, stored: Connection) -> str:
    return f"Run `lore connect {host.name} --url {stored.base_url}` again."


def _programs(commands: dict[str, list[str]]) -> list[list[str]]:
    return [programs_of(command) for command in sorted({command for found in commands.values() for command in found})]


def _starts(program: str) -> bool:
    """It is run, since a script outlives the Python that its first line names."""
    try:
        done = subprocess.run(f"{program} --help", shell=True, capture_output=True, timeout=HOOK_TIMEOUT_S)
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0


def _failure(command: str, outcome: str) -> ConnectionTestFailed:
    return ConnectionTestFailed(
        f"The files are written, but `{command}` brought no memory. It gave: {outcome}\n"
        "Run `lore doctor` for the cause."
    )
