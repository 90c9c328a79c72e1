"""The TLS proxy in front of the server, if there is one."""

import os
import re

from loreproject.stack.errors import StartError

ORIGIN = re.compile(r"(https://(?:[a-z0-9_.-]+|\[[0-9a-f:]+\])(?::\d{1,5})??)(?::443)?/?")


def public_url() -> str:
    """As a browser writes it in its Origin header, or "" without a proxy."""
    text = os.environ.get("LORE_PUBLIC_URL", "").strip()
    if not text:
        return ""
    if origin := ORIGIN.fullmatch(text.lower()):
        return origin[1]
    raise StartError(
        "LORE_PUBLIC_URL must be the address of your TLS proxy with no path, such as https://memory.example.com. "
        "To serve plain HTTP, unset it."
    )
