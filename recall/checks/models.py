from typing import ClassVar, Self

from django.db import models
from django.db.models.functions import MD5, Coalesce
from django.utils import timezone

from access.acting import NOBODY
from access.models import OwnAndShared, Person


class Result(models.TextChoices):
    PASSES = "passes"
    FAILS = "fails"
    UNJUDGED = "unjudged"  # recall was not itself, so what it showed proves nothing


class SavedCheck(models.Model):
    """This prompt should, or should not, recall this memory. It follows a move, and outlives a delete."""

    # Its memory's person when it was saved. A shared check has none.
    person = models.ForeignKey(Person, models.CASCADE, null=True, db_index=False, related_name="+")
    prompt = models.TextField()
    project = models.TextField(blank=True)
    node_uuid = models.UUIDField()
    should = models.BooleanField()
    created_at = models.DateTimeField(default=timezone.now)

    result = models.TextField(choices=Result, default=Result.UNJUDGED)
    cause = models.TextField(blank=True, help_text="Why the memory was shown or not. Blank until the first run.")
    score = models.FloatField(null=True)
    judged_at = models.DateTimeField(null=True)
    judged_on = models.TextField(blank=True, help_text="A digest of the library, index and settings of that run.")

    objects: ClassVar["OwnAndShared[Self]"] = OwnAndShared()
    everyones = models.Manager()

    class Meta:
        constraints = [
            # A long prompt would not fit in an index entry itself.
            models.UniqueConstraint(
                "node_uuid", MD5("prompt"), MD5("project"), Coalesce("person", NOBODY), name="check_is_unique"
            )
        ]
