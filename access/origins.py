"""Which web pages may call MCP. The protocol asks for this check, against DNS rebinding."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest


def has_foreign_origin(request: HttpRequest) -> bool:
    """A name that equals the Host header proves nothing, since a rebound name does too. An IP address does."""
    origin = request.headers.get("Origin", "").lower()
    if origin in ("", *settings.CSRF_TRUSTED_ORIGINS):
        return False
    try:
        parts = urlsplit(origin)
        is_local = parts.hostname == "localhost" or ip_address(parts.hostname or "").is_loopback
    except ValueError:
        return True
    return not is_local and parts.netloc != request.headers.get("Host")
