"""The hook, run once as its host would run it."""

import json
import subprocess
import tempfile

from client.connect.hooks import hook_command
from client.hosts import HOOK_TIMEOUT_S, Hooks
from common.errors import ConnectionTestFailed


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
        return len(reply.get("additional_context") or reply["hookSpecificOutput"]["additionalContext"])
    except (ValueError, KeyError) as error:
        raise _failure(command, (done.stdout + done.stderr).decode(errors="replace").strip() or "nothing") from error


def _failure(command: str, outcome: str) -> ConnectionTestFailed:
    return ConnectionTestFailed(
        f"The files are written, but `{command}` brought no memory. It gave: {outcome}\n"
        "Run `lore doctor` for the cause."
    )
