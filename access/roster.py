"""Adding, changing and removing people."""

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from access import belongings
from access.acting import FIRST_PERSON
from access.archives import zipped
from access.models import NO_NAME, FinalExport, Person, Scope, Token
from access.people import count_memories, first_person_without_account, lock_people, person_of
from access.tokens import revoke_token
from common.errors import Conflict, Invalid, NotFound
from common.jobs import Cue, announce


def check_name(name: str, *, of: Person | None = None) -> None:
    """A person's name is their account's."""
    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError:
        raise Invalid(_("A name can have up to 150 letters, digits and `@.+-_`, and no spaces.")) from None
    people, accounts = Person.objects.filter(name__iexact=name), User.objects.filter(username__iexact=name)
    if of:
        people, accounts = people.exclude(pk=of.pk), accounts.exclude(pk=of.account_id or 0)
    if people.exists() or accounts.exists():
        raise Conflict(_("A person or an account is already named `%s`. Choose another name.") % name)


@transaction.atomic
def add_person(name: str, *, is_owner: bool = False) -> Person:
    lock_people()
    name = User.normalize_username(name)  # as the sign-in form will
    check_name(name)
    return Person.objects.create(name=name, is_owner=is_owner)


@transaction.atomic
def set_role(person: Person, *, is_owner: bool) -> None:
    lock_people()
    if person.is_first and not is_owner:
        text = _(
            "%s is the server's first person and must stay an owner, because `API_TOKEN` and the server's commands "
            "act in their name."
        )
        raise Conflict(text % person.name)
    Person.objects.filter(pk=person.pk).update(is_owner=is_owner)
    User.objects.filter(person=person).update(is_superuser=is_owner)
    if not is_owner:
        Token.objects.filter(person=person, scope=Scope.ADMIN).update(scope=Scope.WRITE)
    _require_an_owner_left()


@transaction.atomic
def save_account(account: User) -> None:
    """As edited in the admin. Its person takes its name, and its superuser status as their role."""
    lock_people()
    is_owner = account.is_superuser
    account.save()
    if not account.is_staff and not Person.objects.filter(account=account).exists():
        return
    person = person_of(account)
    if person.name != account.username:
        check_name(account.username, of=person)
        Person.objects.filter(pk=person.pk).update(name=account.username)
    set_role(person, is_owner=is_owner)
    account.is_superuser = is_owner


def set_llm_consent(person: Person, *, agrees: bool) -> None:
    """It is read before each call, so taking it back stops what is waiting too."""
    Person.objects.filter(pk=person.pk).update(shares_with_llm=agrees)
    announce(Cue.LIBRARY)


def check_removal(person: Person) -> None:
    if person.is_owner:
        _require_an_owner_left(besides=person)
    if person.is_first and not person.is_stand_in and settings.API_TOKEN:
        text = _("`API_TOKEN` is the token of %s. Take it out of the environment, restart, and then remove them.")
        raise Conflict(text % person.name)


@transaction.atomic
def remove_person(person: Person, *, keep_export: bool) -> FinalExport | None:
    """With their account, and so their sessions. What they wrote in shared memories stays."""
    lock_people()  # so nothing is written between the export and the erasing
    if not (present := Person.objects.filter(pk=person.pk, name=person.name).first()):
        raise NotFound(_("%s has been removed already.") % person.name)
    check_removal(present)
    export = _export(present) if keep_export and count_memories(present.pk) else None
    for name in Token.objects.filter(person=present).values_list("name", flat=True):
        revoke_token(name, present.pk)
    for erase in belongings.ERASERS:
        erase(present.pk)
    User.objects.filter(person=present).delete()
    present.delete()
    if person.is_first:  # commands need somebody to act as
        Person.objects.create(pk=FIRST_PERSON, name=NO_NAME, is_owner=True, is_stand_in=True)
    return export


def _export(person: Person) -> FinalExport:
    files = (file for files_of in belongings.EXPORTERS for file in files_of(person.pk))
    return FinalExport.objects.create(name=person.name, archive=zipped(files))


def _require_an_owner_left(besides: Person | None = None) -> None:
    owners = Person.objects.filter(is_owner=True, account__is_active=True, account__is_staff=True)
    if not (owners | first_person_without_account()).exclude(pk=besides.pk if besides else 0).exists():
        raise Conflict(_("That would leave no owner who can sign in. Make another person an owner first."))
