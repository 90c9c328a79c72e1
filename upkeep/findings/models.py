"""What is wrong with the library. No row holds a prompt or a memory's text: those are read when it is shown."""

from typing import ClassVar, Self
from uuid import NAMESPACE_URL, UUID, uuid5

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from access.acting import FIRST_PERSON
from access.models import OwnAndShared, Person


class FindingKind(models.TextChoices):
    DUPLICATE = "duplicate", _("Near duplicate")
    BROAD = "broad", _("Broad memory")
    MISSED = "missed", _("Probable miss")
    UNUSED = "unused", _("Shown, never used")
    LANGUAGE = "language", _("Glossary in one language")
    DISCLOSURE = "disclosure", _("Weak disclosure")
    PRIORITY = "priority", _("Idle priority")
    LIKELY_PROMPTS = "likely_prompts", _("No likely prompts")


class ForAudience(models.Model):
    """One person's if it rests on their prompts or their personal memories, and otherwise shared."""

    person = models.ForeignKey(Person, models.CASCADE, null=True, db_index=False, related_name="+")

    objects: ClassVar["OwnAndShared[Self]"] = OwnAndShared()
    everyones: ClassVar["models.Manager[Self]"] = models.Manager()

    class Meta:
        abstract = True


class Finding(ForAudience):
    id = models.UUIDField(primary_key=True, help_text="The same in every survey, for the same kind and memories.")
    kind = models.TextField(choices=FindingKind)
    node_uuid = models.UUIDField(help_text="Of a pair, the newer, unless that is a boot memory.")
    version = models.PositiveIntegerField(help_text="The one that was judged.")
    other_uuid = models.UUIDField(null=True)
    other_version = models.PositiveIntegerField(null=True)
    harm = models.FloatField(help_text="In the points of `harm.py`.")
    evidence = models.JSONField(default=dict, help_text="Under `text` and `log`: counts, and ids in the recall log.")

    class Meta:
        ordering = ["-harm", "id"]


def finding_id(kind: str, *node_uuids: UUID, asker: int | None = None) -> UUID:
    """Each person whose prompts show a fault has a finding of their own."""
    suffix = "" if asker in (None, FIRST_PERSON) else f" {asker}"  # dismissals from before there were people name none
    return uuid5(NAMESPACE_URL, f"{kind} {' '.join(sorted(map(str, node_uuids)))}{suffix}")


class Dismissal(ForAudience):
    """It outlasts its finding, which may go away and come back."""

    finding_id = models.UUIDField(primary_key=True)
    created_at = models.DateTimeField(default=timezone.now)


class Survey(models.Model):
    """The one row that says what the findings were made from."""

    basis = models.TextField(default="", help_text="The rules and the space. With others, all is examined again.")
    last_change = models.BigIntegerField(default=0)
    last_vector = models.BigIntegerField(default=0)
    memories = models.PositiveIntegerField(default=0)
    log = models.TextField(default="", help_text="A fingerprint of the recall log.")
    started_at = models.DateTimeField(null=True)
    took_s = models.FloatField(default=0)
    wanted_at = models.DateTimeField(null=True, help_text="When a reader last asked the worker for a survey.")
