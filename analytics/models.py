"""What recall did. Rows keep a node's UUID and URI rather than a key, so they outlive it."""

from typing import ClassVar, Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from access.models import Own, person_key


class Personal(models.Model):
    """Session ids and the names of tokens tell rows apart only within one person's."""

    person = person_key()

    objects: ClassVar["Own[Self]"] = Own()
    everyones: ClassVar["models.Manager[Self]"] = models.Manager()

    class Meta:
        abstract = True


class Phase(models.TextChoices):
    PROMPT = "prompt"
    STARTUP = "startup"
    TOOL = "tool"


class CallKind(models.TextChoices):
    FAILURE = "failure", _("Failed command")
    COMMAND = "command", _("Command")
    EDIT = "edit", _("Edited file")
    READ = "read", _("Read file")


class Outcome(models.TextChoices):
    SHOWN = "shown", _("Shown")
    SILENT = "silent", _("Silent")
    TIMED_OUT = "timed_out", _("Timed out")


class LoggedRecall(Personal):
    query_id = models.UUIDField(primary_key=True)
    created_at = models.DateTimeField()
    actor = models.TextField(blank=True, db_default="", help_text="The name of the token.")
    client_type = models.TextField(blank=True)
    session_id = models.TextField(blank=True)
    phase = models.TextField(choices=Phase)
    call_kind = models.TextField(choices=CallKind, blank=True, db_default="", default="")
    prompt = models.TextField(blank=True)
    projects = ArrayField(models.TextField(), blank=True)
    only_projects = models.BooleanField(default=False, db_default=False)
    outcome = models.TextField(choices=Outcome)
    degraded = models.TextField(blank=True, help_text="Why it had only keywords.")
    block = models.TextField(blank=True)
    ranking = models.JSONField(default=list, help_text="The first candidates: URI, score and verdict.")
    duration_ms = models.FloatField()

    class Meta:
        indexes = [
            models.Index(fields=["session_id", "created_at"], name="recall_by_session"),
            # Reports read this alone, and never the wide rows.
            models.Index(
                fields=["person", "created_at"],
                include=["client_type", "phase", "outcome", "degraded"],
                name="recall_by_person",
            ),
            models.Index(fields=["created_at"], name="recall_by_time"),
            models.Index(fields=["created_at"], condition=~models.Q(prompt=""), name="recall_with_prompt"),
        ]


class ShownLine(Personal):
    # A recall goes only with its person, as its lines do. To cascade, Django would list each recall in one statement.
    recall = models.ForeignKey(LoggedRecall, models.DO_NOTHING, related_name="lines")
    # Copies of the recall's, so that reports need no join.
    created_at = models.DateTimeField(db_index=True)
    actor = models.TextField(help_text="The name of the token.")
    client_type = models.TextField(blank=True)
    on_tool_call = models.BooleanField(db_default=False)
    node_uuid = models.UUIDField()
    uri = models.TextField()
    score = models.FloatField()
    opened_at = models.DateTimeField(null=True, help_text="By that client and soon after, with or without the ids.")
    used_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["node_uuid", "created_at"], name="shown_by_memory")]


class Conversation(Personal):
    session_id = models.TextField()
    projects = ArrayField(models.TextField(), default=list, blank=True)
    only_projects = models.BooleanField(default=False)
    prompt_count = models.PositiveIntegerField(default=0)
    opened = models.JSONField(default=dict, help_text="By node UUID: its version, and the prompt count, when opened.")
    started_at = models.DateTimeField(default=timezone.now)
    context_mark = models.TextField(blank=True, db_default="", help_text="The host's, at the latest session start.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "session_id"], name="conversation_is_unique")]


class TriedPrompt(Personal):
    """A prompt that someone ran on the Recall page, kept so that the run has a URL."""

    id = models.UUIDField(primary_key=True)
    prompt = models.TextField()
    project = models.TextField(blank=True)
    only_project = models.BooleanField(default=False)
    session_id = models.TextField(blank=True)
    call_kind = models.TextField(choices=CallKind, blank=True, db_default="", default="")
    tried_at = models.DateTimeField(auto_now=True)


class Client(Personal):
    """One runtime with one token, and what it did last."""

    actor = models.TextField()
    client_type = models.TextField(blank=True)
    started_at = models.DateTimeField(null=True)
    prompted_at = models.DateTimeField(null=True)
    last_query_id = models.UUIDField(null=True)
    searched_at = models.DateTimeField(null=True)
    search = models.TextField(blank=True, db_default="")
    found = ArrayField(models.UUIDField(), db_default=[])

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "actor", "client_type"], name="client_is_unique")]


class ProbableMiss(Personal):
    """An agent opened a memory that recall had not shown it, after a search or from the map."""

    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
    client_type = models.TextField(blank=True)
    node_uuid = models.UUIDField()
    search = models.TextField(blank=True)
    query_id = models.UUIDField(null=True, help_text="Of that client's last prompt, if it was recent.")
    from_map = models.BooleanField(default=False, db_default=False)


class SentMap(Personal):
    """The latest map that a conversation was given."""

    actor = models.TextField()
    client_type = models.TextField(blank=True)
    session_id = models.TextField(blank=True)
    sent_at = models.DateTimeField(default=timezone.now)
    named = ArrayField(models.BigIntegerField(), help_text="The ids of its memories.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["person", "actor", "client_type", "session_id"], name="map_is_unique")
        ]


class Opening(Personal):
    """An agent opened a memory."""

    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
    client_type = models.TextField(blank=True)
    session_id = models.TextField(blank=True, db_default="")
    node_uuid = models.UUIDField()
    from_map = models.BooleanField(help_text="A map named it, and neither a block nor a search had.")

    class Meta:
        indexes = [models.Index(fields=["session_id"], name="opening_by_session")]


class SaveHint(Personal):
    """An agent was told that something may be worth saving."""

    class Reason(models.TextChoices):
        STATEMENT = "statement", _("The user stated a lasting fact or rule")
        FIX = "fix", _("A command passed after repeated failures")

    created_at = models.DateTimeField(db_index=True)
    actor = models.TextField()
    client_type = models.TextField(blank=True)
    session_id = models.TextField()
    number = models.PositiveSmallIntegerField(help_text="Within its conversation, from 1.")
    reason = models.TextField(choices=Reason)
    node_uuid = models.UUIDField(null=True, help_text="The close memory that it named.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "session_id", "number"], name="hint_is_unique")]


class Recap(Personal):
    """How a conversation began, and where it stood when its latest turn on a branch ended."""

    project = models.TextField(blank=True)
    branch = models.TextField(blank=True)
    session_id = models.TextField()
    # The prompt is not copied, so that it is erased when the log's is.
    first_recall = models.ForeignKey(LoggedRecall, models.DO_NOTHING, null=True, related_name="+")
    last_answer = models.TextField(blank=True)
    ended_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["person", "session_id", "project", "branch"], name="recap_is_unique")
        ]


class ToolCalls(Personal):
    """How many tool calls a runtime sent on one day. Nothing more is kept of those that showed nothing."""

    day = models.DateField()
    client_type = models.TextField(blank=True)
    calls = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "day", "client_type"], name="tool_calls_are_unique")]


class SentText(Personal):
    """How much one client was sent on one day."""

    class Occasion(models.TextChoices):
        START = "start", _("Session start")
        PROMPT = "prompt", _("With a prompt")
        TOOL = "tool", _("Tool replies")
        CALL = "call", _("After a tool call")

    day = models.DateField()
    actor = models.TextField()
    client_type = models.TextField(blank=True)
    occasion = models.TextField(choices=Occasion)
    bytes = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["person", "day", "actor", "client_type", "occasion"], name="sent_text_is_unique"
            )
        ]


class DailySums(Personal):
    """What is left of a day's rows once they are old; `analytics.sums` says what is counted."""

    day = models.DateTimeField(help_text="Its midnight, in UTC.")
    client_type = models.TextField(blank=True)

    class Meta:
        abstract = True


class DailyRecalls(DailySums):
    phase = models.TextField(choices=Phase)
    recalls = models.IntegerField()
    silent = models.IntegerField()
    degraded = models.IntegerField()
    timed_out = models.IntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["person", "day", "client_type", "phase"], name="daily_recalls_are_unique")
        ]


class DailyLines(DailySums):
    node_uuid = models.UUIDField(db_index=True)
    on_tool_call = models.BooleanField()
    shown = models.IntegerField()
    used = models.IntegerField()
    without_ids = models.IntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["person", "day", "client_type", "node_uuid", "on_tool_call"], name="daily_lines_are_unique"
            )
        ]


class DailyOpens(DailySums):
    opens = models.IntegerField()
    from_map = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "day", "client_type"], name="daily_opens_are_unique")]


class DailyHints(DailySums):
    reason = models.TextField(choices=SaveHint.Reason)
    given = models.IntegerField()
    followed = models.IntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["person", "day", "client_type", "reason"], name="daily_hints_are_unique")
        ]
