from django.db import models
from django.db.models import OuterRef, Subquery
from django.db.models.functions import MD5, Coalesce
from django.utils import timezone

from access.acting import NOBODY, acting_person
from access.models import Person
from memories.models import Revision


class Result(models.TextChoices):
    PASSES = "passes"
    FAILS = "fails"
    UNJUDGED = "unjudged"  # recall was not itself, so what it showed proves nothing


class SeenChecks(models.Manager["SavedCheck"]):
    """A shared check is out of others' sight for as long as its memory has been moved among someone's own."""

    def get_queryset(self) -> models.QuerySet["SavedCheck"]:
        latest = Revision.everyones.filter(node_uuid=OuterRef("node_uuid")).order_by("-version")
        reader = Coalesce(
            "person", Subquery(latest.values("person")[:1]), acting_person(), output_field=models.BigIntegerField()
        )
        return super().get_queryset().alias(reader=reader).filter(reader=acting_person())


class SavedCheck(models.Model):
    """This prompt should, or should not, recall this memory. It follows a move, and outlives a delete."""

    # Its memory's person when it was saved. It stays theirs if the memory is shared later: the prompt was not.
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

    objects = SeenChecks()
    everyones = models.Manager()  # noqa: DJ012  (the first manager is the default)

    class Meta:
        constraints = [
            # A long prompt would not fit in an index entry itself.
            models.UniqueConstraint(
                "node_uuid", MD5("prompt"), MD5("project"), Coalesce("person", NOBODY), name="check_is_unique"
            )
        ]
