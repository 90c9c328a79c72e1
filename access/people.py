"""The people who share a server, and their accounts."""

from datetime import datetime
from typing import TYPE_CHECKING, TypedDict

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _

from access import belongings
from access.acting import FIRST_PERSON, NOBODY, acting_person
from access.models import Invitation, Person, Token
from common.db.locks import Lock, lock_until_commit
from common.errors import Forbidden, NotFound
from common.text import clip

if TYPE_CHECKING:
    from django_stubs_ext import WithAnnotations


def is_team() -> bool:
    return Person.objects.filter(is_stand_in=False)[1:].exists()


def sole_person() -> int:
    """For whom work on what is shared is done. In a team that is nobody, so that its result can be shown to all.

    A stand-in counts only while it has personal memories, which such work must not pair with another's.
    """
    rows = Person.objects.values_list("pk", "is_stand_in")[:3]
    people = [pk for pk, is_stand_in in rows if not is_stand_in or count_memories(pk)]
    return people[0] if len(people) == 1 else NOBODY


def count_memories(person_id: int) -> int:
    return sum(count(person_id) for count in belongings.COUNTERS)


def is_owner() -> bool:
    return Person.objects.filter(pk=acting_person(), is_owner=True).exists()


def require_owner() -> None:
    if not is_owner():
        raise Forbidden(_("Only an owner of this server can do that. Ask one of them."))


def person_named(name: str) -> Person:
    if person := Person.objects.filter(name=name).first():
        return person
    raise NotFound(_("Nobody here is named `%s`. `lore people list` shows the names.") % clip(name, 150))


class Invited(TypedDict):
    invited_until: datetime | None


def listed_people() -> "QuerySet[WithAnnotations[Person, Invited]]":
    """By name, with the stand-in last. Each has `invited_until`, which is None without an invitation."""
    everyone = Person.objects.select_related("account").annotate(invited_until=Max("invitations__expires_at"))
    return everyone.order_by("is_stand_in", "name")


def stand_in() -> Person | None:
    return Person.objects.filter(is_stand_in=True).first()


def first_person_without_account() -> QuerySet[Person]:
    return Person.objects.filter(pk=FIRST_PERSON, account=None, is_stand_in=False)


def lock_people() -> None:
    """The library's lock, since a restore adds people too, and a removal erases memories."""
    lock_until_commit(Lock.LIBRARY)


def person_of(account: User) -> Person:
    """The person says who is an owner. Django's admin reads the account's superuser status, so that follows."""
    person = Person.objects.filter(account=account).first() or _adopt(account)
    if account.is_superuser != person.is_owner:
        account.is_superuser = person.is_owner
        account.save(update_fields=["is_superuser"])
    return person


def link_account(person: Person, account: User) -> None:
    """Their invitation goes, or whoever holds it could set the password."""
    account.is_staff, account.is_superuser = True, person.is_owner
    account.save()
    person.account, person.name = account, account.username
    person.save()
    Invitation.objects.filter(person=person).delete()


def first_accounts_person(namesake: Person | None) -> Person | None:
    """The first person, unless a restore has brought one of the account's name. None if there is a first account.

    That one takes over the tokens, or the agents that `lore connect` sets up here would miss their memories.
    """
    first = first_person_without_account().first()
    if not (first and namesake):
        return first
    first_person_without_account().update(is_stand_in=True)
    Invitation.objects.filter(person=first).delete()
    taken = Token.objects.filter(person=namesake).values("name")
    Token.objects.filter(person=first).exclude(name__in=taken).update(person=namesake)
    namesake.is_owner = True
    return namesake


@transaction.atomic
def _adopt(account: User) -> Person:
    """For an account from the admin or from `createsuperuser`."""
    lock_people()
    if person := Person.objects.filter(account=account).first():  # a request beside this one has done it
        return person
    person = Person.objects.filter(name=account.username).first()
    if person and (person.account_id or person.is_stand_in):
        raise Forbidden(_("Another person is named `%s`. Ask an owner to rename this account.") % person.name)
    if account.is_superuser or not User.objects.filter(is_staff=True).exclude(pk=account.pk).exists():
        person = first_accounts_person(person) or person
    person = person or Person()
    person.is_owner |= account.is_superuser
    link_account(person, account)
    return person
