"""Whose failed sign-ins are counted together."""

from ipaddress import ip_address

from django.http import HttpRequest


def address_behind_proxy(request: HttpRequest) -> str | None:
    """The last entry of X-Forwarded-For is the proxy's own word. Those before it are the caller's."""
    try:
        address = ip_address(request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip())
    except ValueError:
        return request.META.get("REMOTE_ADDR")
    return str(address).partition("%")[0]  # PostgreSQL stores no IPv6 zone
