"""What the hook prints for its host."""

from client.hook import quick_json
from client.hook.dialects import Dialect
from client.hook.errors import HookError


def read_reply(reply: bytes) -> dict[str, object]:
    try:
        return dict(quick_json.loads(reply))
    except (ValueError, TypeError):
        return {}


def host_output(answer: dict[str, object]) -> str:
    match answer:
        case {"host_output": {"mode": "none"}}:
            return ""
        case {"host_output": {"mode": "stdout_text", "value": str(text)}}:
            return text
        case {"host_output": {"mode": "stdout_json" | "return_value", "value": dict(value)}}:
            return quick_json.dumps(value)
    raise HookError("The reply is not that of a Lore server. Check the URL, and run `lore connect` again.")


def memory_is_off(dialect: Dialect, reason: str) -> str:
    return quick_json.dumps(dict.fromkeys(dialect.notice_keys, f"Lore memory is off. {reason}"))
