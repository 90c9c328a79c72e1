from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _

from access.models import Person
from memories.models import Change
from memories.proposals.steps import STORED_STEPS, Step


class RuleProposalQuerySet(models.QuerySet["RuleProposal"]):
    def waiting(self) -> Self:
        return self.filter(state=RuleProposal.State.WAITING)

    def decided(self) -> Self:
        return self.exclude(state=RuleProposal.State.WAITING)


class RuleProposal(models.Model):
    """A write that was valid, and was taken back to wait for an owner. It is about shared memories only."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting for an owner")
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")

    proposer = models.ForeignKey(Person, models.CASCADE, related_name="+")
    actor = models.TextField(help_text="The name of the token, or of the account.")
    by_token = models.BooleanField()
    client_type = models.TextField(blank=True)
    session_id = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    operation = models.TextField(choices=Change.Operation)
    stored_steps = models.JSONField()
    node_uuids = ArrayField(models.UUIDField(), help_text="A purge of any of them deletes it.")
    uris = ArrayField(models.TextField(), help_text="Its memories' addresses, before and after.")
    fingerprint = models.TextField()
    state = models.TextField(choices=State, default=State.WAITING)
    decided_by = models.TextField(blank=True)
    decided_at = models.DateTimeField(null=True)
    # No constraint, since the history deletes changes by itself. An id is never used twice.
    change = models.ForeignKey(Change, models.DO_NOTHING, db_constraint=False, null=True, related_name="+")

    objects = RuleProposalQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["proposer", "fingerprint"], condition=models.Q(state="waiting"), name="rule_proposal_waits_once"
            )
        ]

    @cached_property
    def steps(self) -> list[Step]:
        return STORED_STEPS.validate_python(self.stored_steps)
