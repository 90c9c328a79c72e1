"""Who is calling: a runtime, a plain MCP client or staff, and in which conversation."""

from typing import Any

from rest_framework.request import Request

from access.runtimes import RUNTIMES
from web.shapes import Text

ADMIN = "admin"
MCP = "mcp"
CLIENT_TYPES = (*RUNTIMES, MCP, ADMIN)
MAX_SESSION_ID_CHARS = 200


def client_type(name: object) -> str:
    """The known client type of that name, or "": an unknown one is never an error."""
    known = name.strip().lower() if isinstance(name, str) else ""
    return known if known in CLIENT_TYPES else ""


def client_type_of(request: Request) -> str:
    return client_type(request.query_params.get("client_type"))


def session_id(text: str) -> str:
    """Cut rather than refused: an odd id must not cost the user a write or a recall."""
    return text.strip()[:MAX_SESSION_ID_CHARS]


class SessionId(Text):
    def __init__(self) -> None:
        super().__init__(default="", help_text="The agent's conversation.")

    def to_internal_value(self, data: Any) -> str:
        return session_id(super().to_internal_value(data))
