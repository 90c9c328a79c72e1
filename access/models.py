from typing import TypeVar

from django.conf import settings
from django.db import models
from django.utils.text import get_valid_filename
from django.utils.translation import gettext_lazy as _

from access.acting import FIRST_PERSON, acting_person

NO_NAME = "(server)"  # of the first person while they have no account; no account can be named so

Row = TypeVar("Row", bound=models.Model)


class Scope(models.TextChoices):
    """Each scope includes those before it."""

    READ = "read", _("Read")
    WRITE = "write", _("Read and write")
    ADMIN = "admin", _("Full access")


class Person(models.Model):
    """Has tokens, personal memories and prompts. The account comes with the accepted invitation."""

    name = models.TextField(unique=True)
    account = models.OneToOneField(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="person")
    is_owner = models.BooleanField(default=False)
    shares_with_llm = models.BooleanField(default=False, help_text="Their personal memories may go to the view LLM.")
    # The first person, once they are nobody in particular: after an upgrade with several accounts, or their removal.
    is_stand_in = models.BooleanField(default=False, db_default=False)

    def __str__(self) -> str:
        return self.name

    @property
    def is_first(self) -> bool:
        return self.pk == FIRST_PERSON

    @property
    def can_sign_in(self) -> bool:
        return bool(self.account and self.account.is_active and self.account.is_staff)


def person_key() -> "models.ForeignKey[Person, Person]":
    """For a model each of whose rows is one person's. `Own` is its default manager."""
    return models.ForeignKey(
        Person, models.CASCADE, default=acting_person, db_default=FIRST_PERSON, db_index=False, related_name="+"
    )


class Own(models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(person_id=acting_person())


class OwnAndShared(models.Manager[Row]):
    """For a model whose shared rows have no person."""

    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(models.Q(person=None) | models.Q(person_id=acting_person()))


class Token(models.Model):
    person = person_key()
    name = models.TextField()
    digest = models.TextField(unique=True)
    scope = models.TextField(choices=Scope)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)
    # Only the upgrade sets this, and only such a token can change its person.
    is_unclaimed = models.BooleanField(default=False, db_default=False)
    offered_to = models.ForeignKey(Person, models.SET_NULL, null=True, db_index=False, related_name="+")

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(scope__in=Scope.values), name="token_scope_is_known"),
            models.UniqueConstraint(fields=["person", "name"], name="token_name_is_unique_to_person"),
        ]

    def __str__(self) -> str:
        return self.name


class Invitation(models.Model):
    """The key in a one-time link. The first account's has no expiry, since each start of the server replaces it."""

    digest = models.TextField(primary_key=True)
    person = models.ForeignKey(
        Person, models.CASCADE, db_default=FIRST_PERSON, db_index=False, related_name="invitations"
    )
    expires_at = models.DateTimeField(null=True)


class FinalExport(models.Model):
    """The personal memories of someone who was removed, as a zip file, until an owner deletes it."""

    name = models.TextField()
    archive = models.BinaryField()
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def file_name(self) -> str:
        return get_valid_filename(f"{self.name}-memories.zip")


class SharedValue(models.Model):
    """What `lore up` keeps in its home, but a team's machines must all know. No backup holds it."""

    name = models.TextField(primary_key=True)
    value = models.TextField()
