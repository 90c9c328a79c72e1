"""What the hook prints for its host."""

import json

from client.hook.errors import HookError
from client.hosts import Hooks


def read_reply(reply: bytes) -> dict[str, object]:
    try:
        return dict(json.loads(reply))
    except (ValueError, TypeError):
        return {}


def host_output(answer: dict[str, object]) -> str:
    match answer:
        case {"host_output": {"mode": "none"}}:
            return ""
        case {"host_output": {"mode": "stdout_text", "value": str(text)}}:
            return text
        case {"host_output": {"mode": "stdout_json" | "return_value", "value": dict(value)}}:
            return json.dumps(value, ensure_ascii=False)
    raise HookError("The reply is not that of a Lore server. Check the URL, and run `lore connect` again.")


def memory_is_off(hooks: Hooks, reason: str) -> str:
    return json.dumps(dict.fromkeys(hooks.notice_keys, f"Lore memory is off. {reason}"))
