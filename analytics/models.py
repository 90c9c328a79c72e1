"""What recall did. Rows keep a node's UUID and URI rather than a key, so they outlive it."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone


class Phase(models.TextChoices):
    PROMPT = "prompt"
    STARTUP = "startup"


class Outcome(models.TextChoices):
    SHOWN = "shown"
    SILENT = "silent"
    TIMED_OUT = "timed_out"


class LoggedRecall(models.Model):
    query_id = models.UUIDField(primary_key=True)
    created_at = models.DateTimeField(db_index=True)
    client_type = models.TextField(blank=True)
    session_id = models.TextField(blank=True)
    phase = models.TextField(choices=Phase)
    prompt = models.TextField(blank=True)
    projects = ArrayField(models.TextField(), blank=True)
    outcome = models.TextField(choices=Outcome)
    degraded = models.TextField(blank=True, help_text="Why it had only keywords.")
    duration_ms = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["session_id", "created_at"], name="recall_by_session")]


class ShownLine(models.Model):
    recall = models.ForeignKey(LoggedRecall, models.CASCADE, related_name="lines")
    node_uuid = models.UUIDField(db_index=True)
    uri = models.TextField()
    score = models.FloatField()
    used_at = models.DateTimeField(null=True)


class Conversation(models.Model):
    session_id = models.TextField(primary_key=True)
    projects = ArrayField(models.TextField(), default=list, blank=True)
    prompt_count = models.PositiveIntegerField(default=0)
    opened = models.JSONField(default=dict, help_text="By node UUID: its version, and the prompt count, when opened.")
    started_at = models.DateTimeField(default=timezone.now)
