"""The people who share a server."""

from django.contrib.auth.models import User

from access.acting import FIRST_PERSON
from access.models import Person


def is_team() -> bool:
    return Person.objects.all()[1:].exists()


def person_of(account: User) -> Person:
    """A server's only account is its first person's. One that was made outside an invitation gets a new person."""
    if person := Person.objects.filter(account=account).first():
        return person
    if not User.objects.filter(is_staff=True).exclude(pk=account.pk).exists():
        Person.objects.filter(pk=FIRST_PERSON, account=None).update(account=account, name=account.username)
    return Person.objects.get_or_create(
        account=account, defaults={"name": account.username, "is_owner": account.is_superuser}
    )[0]
