"""Only someone who can read the server's own output may create the first account."""

import secrets

from django.contrib.auth.models import User
from django.db import transaction

from access.models import Invitation
from access.tokens import digest_of


def has_staff() -> bool:
    return User.objects.filter(is_staff=True, is_active=True).exists()


@transaction.atomic
def renew_invitation() -> str | None:
    """A new key that replaces any other, or None if somebody can already sign in."""
    Invitation.objects.all().delete()
    return add_invitation()


def add_invitation() -> str | None:
    """Leaves the other keys valid, since each of a team's web servers prints its own."""
    if has_staff():
        return None
    key = secrets.token_urlsafe(24)
    Invitation.objects.create(digest=digest_of(key))
    return key


def is_invited(key: str) -> bool:
    return not has_staff() and Invitation.objects.filter(digest=digest_of(key)).exists()


@transaction.atomic
def accept_invitation(key: str, user: User) -> bool:
    """Save the user as the owner. Of two who try at once, with whichever keys, only one finds an invitation left."""
    if digest_of(key) not in Invitation.objects.select_for_update().order_by("pk").values_list("pk", flat=True):
        return False
    Invitation.objects.all().delete()
    user.is_staff = user.is_superuser = True
    user.save()
    return True
