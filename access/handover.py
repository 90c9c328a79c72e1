"""Tokens from before a server had people. With several accounts, the upgrade cannot know whose each one is.

A token moves only once its new person accepts it, since whoever holds it then reads their personal memories.
"""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from access import belongings
from access.acting import FIRST_PERSON, acting_as
from access.models import Person, Scope, Token
from access.people import lock_people, stand_in
from common.errors import Conflict, NotFound
from common.text import clip


def unclaimed_tokens() -> QuerySet[Token]:
    return Token.objects.filter(is_unclaimed=True).order_by("name")


@transaction.atomic
def offer_token(name: str, person: Person) -> None:
    """The stand-in, who has it already, just keeps it."""
    token = _locked(unclaimed_tokens(), name)
    token.is_unclaimed, token.offered_to = (False, None) if person.is_stand_in else (True, person)
    token.save()


@transaction.atomic
def decline_token(name: str, person: Person) -> None:
    """Refuses one that was accepted in another tab, which would otherwise seem to have been given back."""
    token = _locked(unclaimed_tokens().filter(offered_to=person), name)
    token.offered_to = None
    token.save()


@transaction.atomic
def accept_token(name: str, person: Person, *, with_copy: bool) -> int:
    """Returns how many memories were copied."""
    token = _locked(unclaimed_tokens().filter(offered_to=person), name)
    if Token.objects.filter(person=person, name=name).exists():
        raise Conflict(_("There is already a token named `%s`. Revoke it first.") % name)
    token.person, token.is_unclaimed, token.offered_to = person, False, None
    if token.scope == Scope.ADMIN and not person.is_owner:
        token.scope = Scope.WRITE
    token.save()
    return copy_old_memories(person) if with_copy else 0


@transaction.atomic
def copy_old_memories(person: Person) -> int:
    lock_people()
    if not stand_in():  # then the first person is a real one, and these are theirs alone
        raise NotFound(_("There are no personal memories from before the upgrade."))
    with acting_as(person.pk):
        return sum(copy_from(FIRST_PERSON) for copy_from in belongings.COPIERS)


def _locked(tokens: QuerySet[Token], name: str) -> Token:
    lock_people()
    if token := tokens.select_for_update().filter(name=name).first():
        return token
    raise NotFound(_("No token named `%s` is waiting to be handed over.") % clip(name, 100))
