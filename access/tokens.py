"""API tokens. The database holds only their digests."""

import hashlib
import secrets
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from access.models import Scope, Token
from wire.errors import Forbidden, Invalid
from wire.sql import fetch

FIRST_TOKEN_NAME = "first-start"


@dataclass(frozen=True)
class Grant:
    """What the holder of a token may do."""

    name: str
    scope: Scope

    def require(self, scope: Scope) -> None:
        if Scope.values.index(self.scope) < Scope.values.index(scope):
            raise Forbidden(
                f"This needs a token with the {scope} scope, and yours has {self.scope}. Ask the server's owner."
            )


def grant_for(secret: str) -> Grant | None:
    digest = digest_of(secret)
    # API_TOKEN is never stored, so taking it out of the environment revokes it.
    if settings.API_TOKEN and secrets.compare_digest(digest, digest_of(settings.API_TOKEN)):
        return Grant("API_TOKEN", Scope.ADMIN)
    for name, scope in fetch("select name, scope from access_token where digest = %s", [digest]):
        return Grant(name, Scope(scope))
    return None


def save_token(name: str, scope: Scope, secret: str) -> None:
    Token.objects.update_or_create(name=name, defaults={"digest": digest_of(secret), "scope": scope})


def ensure_first_token(file: Path) -> None:
    """Make the token in the file valid, writing a new one if there is none. So deleting the file replaces it."""
    file.touch(mode=0o600)
    secret = file.read_text(encoding="utf-8-sig", errors="replace").strip()
    if not secret:
        secret = f"lore_{secrets.token_urlsafe(32)}"
        file.write_text(f"{secret}\n")
    if not (secret.isascii() and secret.isprintable()):
        raise Invalid(f"{file} must hold one line of ASCII, saved as UTF-8. Delete it to get a new token.")
    save_token(FIRST_TOKEN_NAME, Scope.ADMIN, secret)


def digest_of(secret: str) -> str:
    # Generated tokens hold 256 random bits, so a slow password hash would only slow every prompt.
    return hashlib.sha256(secret.encode()).hexdigest()
