"""One-time links that set a password. Only someone who can read the server's own output gets the first."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from access.acting import FIRST_PERSON
from access.models import Invitation, Person
from access.people import first_accounts_person, first_person_without_account, link_account, lock_people
from access.roster import check_name
from access.tokens import digest_of
from common.errors import Conflict, Forbidden

VALID_DAYS = 7


def awaits_first_account() -> bool:
    """An account from `createsuperuser` has no person until it signs in, and then becomes the first."""
    made_otherwise = User.objects.filter(is_staff=True, is_active=True, person=None)
    return first_person_without_account().exists() and not made_otherwise.exists()


@transaction.atomic
def renew_invitation() -> str | None:
    """A new key for the first account that replaces any other, or None if that account exists."""
    Invitation.objects.filter(person=FIRST_PERSON, expires_at=None).delete()
    return add_invitation()


def add_invitation() -> str | None:
    """Leaves the other keys valid, since each of a team's web servers prints its own."""
    if not awaits_first_account():
        return None
    key = secrets.token_urlsafe(24)
    Invitation.objects.create(digest=digest_of(key), person_id=FIRST_PERSON)
    return key


def is_invited(key: str) -> bool:
    return awaits_first_account() and Invitation.objects.filter(digest=digest_of(key), expires_at=None).exists()


@transaction.atomic
def accept_invitation(key: str, user: User) -> bool:
    """Save the user as the first person, or as the one of that name whom a restore has brought.

    Of two who try at once, with whichever keys, only one is still invited.
    """
    lock_people()
    if not is_invited(key):
        return False
    if not (person := first_accounts_person(Person.objects.filter(name=user.username, account=None).first())):
        return False
    check_name(user.username, of=person)
    link_account(person, user)
    return True


@transaction.atomic
def invite(person: Person, *, may_reset: bool = False) -> str:
    """A key that replaces their last. Whoever holds it can become that person, so only a command `may_reset`."""
    lock_people()
    person.refresh_from_db()
    if person.is_first and not person.account:
        raise Conflict(
            _("%s cannot be invited. To create the first account, open the link that `lore up` prints.") % person
        )
    if person.account and not may_reset:
        text = _("%(name)s has joined already. On the server, `lore people invite %(name)s` resets a password.")
        raise Forbidden(text % {"name": person})
    if person.account and not person.can_sign_in:
        raise Conflict(
            _("The account of %s is turned off. Tick Active and Staff status for it under /admin/ first.") % person
        )
    key = secrets.token_urlsafe(24)
    Invitation.objects.filter(person=person).delete()
    expires_at = timezone.now() + timedelta(days=VALID_DAYS)
    Invitation.objects.create(digest=digest_of(key), person=person, expires_at=expires_at)
    return key


def invited_person(key: str) -> Person | None:
    return Person.objects.filter(invitations__digest=digest_of(key), invitations__expires_at__gt=timezone.now()).first()


@transaction.atomic
def join(key: str, password: str) -> User | None:
    """Their account with that password, or None if the key is no longer valid."""
    lock_people()
    if not (person := invited_person(key)):
        return None
    if person.account and not person.can_sign_in:
        return None
    if not person.account and User.objects.filter(username=person.name).exists():
        raise Conflict(
            _("An account named `%s` exists already. An owner can give it staff status under /admin/.") % person
        )
    account = person.account or User(username=person.name)
    account.set_password(password)
    link_account(person, account)
    return account
