"""API tokens. The database holds only their digests."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from access.acting import FIRST_PERSON, acting_person
from access.models import Scope, Token
from access.people import is_owner
from common.db.disk import bookkeeping
from common.db.sql import fetch
from common.errors import Conflict, Forbidden, Invalid, NotFound
from common.text import clip

FIRST_TOKEN_NAME, ENVIRONMENT_TOKEN_NAME = "first-start", "API_TOKEN"
SCOPES = tuple(Scope)  # each allows what those before it do
TOKEN_NAME = re.compile(r"\w[\w .@()-]{0,99}")
# The last use is written at most once a minute, so that prompts do not wait for the disk.
LOOK_UP = """
select token.name, case when scope = 'admin' and not is_owner then 'write' else scope end, person_id,
       last_used_at > now() - interval '1 minute'
from access_token token
join access_person person on person.id = person_id
left join auth_user account on account.id = account_id
where digest = %s and (is_active and is_staff) is not false
"""


@dataclass(frozen=True)
class Grant:
    """What the holder of a token may do."""

    name: str
    scope: Scope
    person: int

    def allows(self, scope: Scope) -> bool:
        return SCOPES.index(self.scope) >= SCOPES.index(scope)

    def require(self, scope: Scope) -> None:
        if not self.allows(scope):
            raise Forbidden(
                f"This needs a token with the {scope} scope, and yours has {self.scope}. Ask the server's owner."
            )


def grant_for(secret: str) -> Grant | None:
    digest = digest_of(secret)
    # API_TOKEN is never stored, so taking it out of the environment revokes it.
    if settings.API_TOKEN and secrets.compare_digest(digest, digest_of(settings.API_TOKEN)):
        return Grant(ENVIRONMENT_TOKEN_NAME, Scope.ADMIN, FIRST_PERSON)
    for name, scope, person, noted in fetch(LOOK_UP, [digest]):
        if not noted:
            _note_use(digest)
        return Grant(name, Scope(scope), person)
    return None


@bookkeeping
def _note_use(digest: str) -> None:
    Token.objects.filter(digest=digest).update(last_used_at=timezone.now())


def issue_token(name: str, scope: Scope) -> str:
    """For the acting person. Returns the secret, which is kept nowhere."""
    if not TOKEN_NAME.fullmatch(name) or name in (FIRST_TOKEN_NAME, ENVIRONMENT_TOKEN_NAME):
        raise Invalid(_("Name the token with up to 100 letters, digits, spaces and `_.@()-`, such as `codex@laptop`."))
    if scope == Scope.ADMIN and not is_owner():
        raise Invalid(_("Only an owner's token can have the admin scope."))
    secret = _new_secret()
    fields = {"digest": digest_of(secret), "scope": scope}
    if not Token.objects.get_or_create(person_id=acting_person(), name=name, defaults=fields)[1]:
        raise Conflict(_("There is already a token named `%s`. Revoke it, or choose another name.") % name)
    return secret


def revoke_token(name: str, person: int | None = None) -> None:
    """The acting person's, unless another is named."""
    if not Token.objects.filter(person=person or acting_person(), name=name).delete()[0]:
        raise NotFound(_("No token is named `%s`. `lore token list` shows the names.") % clip(name, 100))
    if name == FIRST_TOKEN_NAME:  # else the next start would bring it back
        transaction.on_commit(lambda: settings.HOME.token_file.unlink(missing_ok=True))


def save_token(name: str, scope: Scope, secret: str) -> None:
    Token.objects.update_or_create(
        person_id=acting_person(), name=name, defaults={"digest": digest_of(secret), "scope": scope}
    )


def ensure_first_token(file: Path) -> None:
    """Make the token in the file valid, writing a new one if there is none. So deleting the file replaces it."""
    file.touch(mode=0o600)
    secret = _secret_in(file)
    if not secret:
        secret = _new_secret()
        file.write_text(f"{secret}\n")
    if not (secret.isascii() and secret.isprintable()):
        raise Invalid(f"{file} must hold one line of ASCII, saved as UTF-8. Delete it to get a new token.")
    # Found by its name alone, since it may have been handed over.
    Token.objects.update_or_create(
        name=FIRST_TOKEN_NAME, defaults={"digest": digest_of(secret)}, create_defaults=_first_token(secret)
    )


@transaction.atomic
def share_first_token(file: Path) -> bool:
    """For a team: make one only if there is none, and return whether this file holds it.

    The file is never believed, since its token may have been revoked on another machine.
    """
    secret = _new_secret()
    token, is_new = Token.objects.get_or_create(name=FIRST_TOKEN_NAME, defaults=_first_token(secret))
    if is_new:
        file.touch(mode=0o600)
        file.write_text(f"{secret}\n")
    return file.exists() and digest_of(_secret_in(file)) == token.digest


def _first_token(secret: str) -> dict[str, object]:
    return {"digest": digest_of(secret), "scope": Scope.ADMIN, "person_id": FIRST_PERSON}


def _secret_in(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace").strip()


def _new_secret() -> str:
    return f"lore_{secrets.token_urlsafe(32)}"


def digest_of(secret: str) -> str:
    # Generated tokens hold 256 random bits, so a slow password hash would only slow every prompt.
    return hashlib.sha256(secret.encode()).hexdigest()
