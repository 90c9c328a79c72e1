"""Who is calling. A runtime is an agent host with lifecycle events and a boot node of its own."""

from rest_framework.request import Request

RUNTIMES = ("claudecode", "codex", "openclaw", "hermes", "pi", "opencode", "zcode", "dsh", "agy", "gemini", "cursor")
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
