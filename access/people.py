"""The people who share a server."""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from access.acting import FIRST_PERSON, NOBODY, acting_person
from access.models import Person
from common.errors import Forbidden


def is_team() -> bool:
    return Person.objects.all()[1:].exists()


def sole_person() -> int:
    """For whom work on what is shared is done. In a team that is nobody, so that its result can be shown to all."""
    people = list(Person.objects.values_list("pk", flat=True)[:2])
    return people[0] if len(people) == 1 else NOBODY


def is_owner() -> bool:
    return Person.objects.filter(pk=acting_person(), is_owner=True).exists()


def require_owner() -> None:
    if not is_owner():
        raise Forbidden(_("Only an owner of this server can do that. Ask one of them."))


def person_of(account: User) -> Person:
    """A server's only account is its first person's. One that was made outside an invitation gets a new person."""
    if person := Person.objects.filter(account=account).first():
        return person
    if not User.objects.filter(is_staff=True).exclude(pk=account.pk).exists():
        Person.objects.filter(pk=FIRST_PERSON, account=None).update(account=account, name=account.username)
    return Person.objects.get_or_create(
        account=account, defaults={"name": account.username, "is_owner": account.is_superuser}
    )[0]
