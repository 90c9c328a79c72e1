"""What the hook prints for its host."""

import json

from plugins.hook.errors import HookError
from plugins.hook.events import Host


def host_output(reply: bytes) -> str:
    try:
        answer = json.loads(reply)
    except ValueError:
        answer = None
    match answer:
        case {"host_output": {"mode": "none"}}:
            return ""
        case {"host_output": {"mode": "stdout_text", "value": str(text)}}:
            return text
        case {"host_output": {"mode": "stdout_json", "value": dict(value)}}:
            return json.dumps(value, ensure_ascii=False)
    raise HookError("The reply is not that of a Lore server. Check the URL, and run `lore connect` again.")


def memory_is_off(host: Host, reason: str) -> str:
    line = f"Lore memory is off. {reason}"
    if host.family == "cursor":  # it may not show a message at session start, so the agent is told as well
        return json.dumps({"user_message": line, "additional_context": line})
    return json.dumps({"systemMessage": line})
