"""Asking a running Lore for its backup. This only reads: Lore stays as it is."""

import httpx

from common.errors import Invalid
from providers.endpoints import LOOPBACK

EXPORT_TIMEOUT = httpx.Timeout(300, connect=10)  # Lore gives its own export five minutes


def download_export(url: str, token: str) -> bytes:
    base = url.rstrip("/").removesuffix("/api")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        # Redirects are not followed: they would take the token to an address that nobody gave.
        with httpx.Client(timeout=EXPORT_TIMEOUT, mounts={f"all://{host}": None for host in LOOPBACK}) as client:
            reply = client.get(f"{base}/api/backup", params={"action": "export"}, headers=headers)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise Invalid(f"Cannot get a backup from {base} ({error}). Check the address, and that Lore runs.") from error
    if reply.status_code in (401, 403):
        raise Invalid(f"{base} refuses the token. Give the API_TOKEN of Lore's environment with --token.")
    if not reply.is_success:
        raise Invalid(
            f"{base} answered {reply.status_code}. Check that it is Lore's own address, "
            "or export a backup in Lore and give that file."
        )
    return reply.content
