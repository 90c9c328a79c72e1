"""Runs and their proposals. None of this is a memory, so none of it is ever recalled."""

import uuid
from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from access.models import OwnAndShared, Person
from memories.models import Revision


class Action(models.TextChoices):
    MERGE = "merge", _("Merge")
    SPLIT = "split", _("Split")
    REWRITE = "rewrite", _("Rewrite")


class Run(models.Model):
    class Ending(models.TextChoices):
        DONE = "done", _("No other finding calls for a merge, a split or a rewrite.")
        GAVE_UP = (
            "gave_up",
            _(
                "Some findings were skipped, because this model's earlier answers about them were refused. They are "
                "tried again if you set another model."
            ),
        )
        CAPPED = (
            "capped",
            _("The run stopped at the limit `dream.max_calls_per_run`. The next run continues from there."),
        )
        BACKLOG = "backlog", _("The run stopped because many proposals are waiting for you. Approve or reject some.")
        OVER_BUDGET = "over_budget", _("The day's calls were used up. Wait, or raise `view_llm.max_calls_per_day`.")
        TURNED_OFF = "turned_off", _("Dream was turned off in the settings before the run finished.")
        MODEL_FAILED = "model_failed", _("The model failed.")
        CRASHED = "crashed", _("The worker could not finish the run. The cause is in `logs/worker.log`.")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    day = models.DateField(null=True, unique=True, help_text="Of a daily run, in UTC.")
    created_at = models.DateTimeField(default=timezone.now)
    starts = models.PositiveIntegerField(default=0, help_text="More than one if a worker died in it.")
    calls = models.PositiveIntegerField(default=0)
    ending = models.TextField(choices=Ending, blank=True, help_text="Blank until it ends.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ending"], condition=Q(ending=""), name="one_dream_at_a_time")]

    @property
    def failed(self) -> bool:
        return self.ending in (self.Ending.OVER_BUDGET, self.Ending.MODEL_FAILED, self.Ending.CRASHED)

    @property
    def session_id(self) -> str:
        """What the history files its approved changes under, so that they can be undone together."""
        return f"dream-{self.created_at:%Y-%m-%d}-{self.id.hex[:8]}"


class ProposalQuerySet(models.QuerySet["Proposal"]):
    def pending(self) -> Self:
        return self.filter(state=Proposal.State.PENDING)

    def with_sources(self) -> Self:
        return self.select_related("run", "first", "second").order_by("pk")


class OfSeenMemories(OwnAndShared["Proposal"]):
    """A shared memory that is made personal takes its history out of others' sight, and so its proposals too."""

    def get_queryset(self) -> models.QuerySet["Proposal"]:
        first, second = (Exists(Revision.objects.filter(pk=OuterRef(name))) for name in ("first", "second"))
        return super().get_queryset().filter(first, Q(second=None) | second)


SeenProposals = OfSeenMemories.from_queryset(ProposalQuerySet)


class Proposal(models.Model):
    """One question to the model, and what came of it. It has the audience of its finding."""

    class State(models.TextChoices):
        PENDING = "pending", _("Waiting for you")
        APPLIED = "applied", _("Approved")
        REJECTED = "rejected", _("Rejected")
        OUTDATED = "outdated", _("Out of date")
        LEFT = "left", _("Left as it is")
        REFUSED = "refused", _("Answer refused")

    run = models.ForeignKey(Run, models.CASCADE, related_name="proposals")
    person = models.ForeignKey(Person, models.CASCADE, null=True, db_index=False, related_name="+")
    action = models.TextField(choices=Action)
    finding_kind = models.TextField()
    # The versions that the model read. The migration makes both keys `on delete cascade`, which Django cannot say, so
    # PostgreSQL itself drops a proposal, with its text, in the transaction that purges or replaces their history.
    first = models.ForeignKey(Revision, models.DO_NOTHING, db_constraint=False, related_name="+")
    second = models.ForeignKey(Revision, models.DO_NOTHING, db_constraint=False, related_name="+", null=True)
    fingerprint = models.TextField()
    model = models.TextField()
    state = models.TextField(choices=State)
    reason = models.TextField(blank=True, help_text="In the model's words.")
    after = models.JSONField(default=list, help_text="The first memory as it would be, and then its new children.")
    flaws = models.JSONField(default=list, help_text="Why it was refused, or needs a close look: codes with details.")
    effect = models.JSONField(null=True, help_text="Null until it has been tried. It holds no prompt.")

    objects = SeenProposals()
    everyones = ProposalQuerySet.as_manager()

    @property
    def sources(self) -> list[Revision]:
        """Of a merge, the one that stays comes first."""
        return [self.first, self.second] if self.second else [self.first]


class Settled(models.Model):
    """A question that is not asked again while the text stays the same. It outlasts its run."""

    fingerprint = models.TextField(primary_key=True)
    # Of a personal memory, so that the row goes with them.
    person = models.ForeignKey(Person, models.CASCADE, null=True, db_index=False, related_name="+")


class Succession(models.Model):
    """An approved merge or split made `heir` answer for `origin`. It outlasts its run."""

    action = models.TextField(choices=Action)
    origin = models.UUIDField()
    heir = models.UUIDField()
    # Of a personal memory, so that the row goes with them.
    person = models.ForeignKey(Person, models.CASCADE, null=True, db_index=False, related_name="+")
    checks = models.JSONField(help_text="The saved checks that go to the heir, by the digests of their prompts.")
    in_force = models.BooleanField(default=False, help_text="False again after an undo.")
