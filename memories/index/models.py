"""The index. All of it can be made again from the nodes."""

import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone
from pgvector.django import HalfVectorField

from providers.embedders.base import EmbedderConfig
from providers.troubles import Trouble


class Space(models.Model):
    """The vectors of one embedding model. Vectors of two spaces are never compared."""

    class State(models.TextChoices):
        SERVING = "serving"
        FILLING = "filling"
        RETIRED = "retired"

    uuid = models.UUIDField(default=uuid.uuid4, unique=True)  # for caches: a restored database reuses ids
    state = models.TextField(choices=State)
    # A copy of the settings, API key included: the space keeps serving after they have moved on.
    embedder = models.JSONField()
    recipe = models.PositiveIntegerField()
    # Both are learnt from the embedder's first answer. Until then the space holds nothing.
    dimension = models.PositiveIntegerField(null=True)
    background = models.BinaryField(null=True)
    error = models.TextField(blank=True)
    too_slow_for_s = models.FloatField(null=True, help_text="A prompt waited this long for the embedder, in vain.")
    failures = models.PositiveIntegerField(default=0)
    retry_at = models.DateTimeField(default=timezone.now)
    state_since = models.DateTimeField(default=timezone.now)

    has_graph = False  # not stored: `serving_space` looks it up

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["state"], condition=~Q(state="retired"), name="one_space_in_each_live_state"
            )
        ]

    @property
    def config(self) -> EmbedderConfig:
        return EmbedderConfig(**self.embedder)

    @property
    def trouble(self) -> str:
        """Why prompts may get only keywords, or ""."""
        if self.error:
            return self.error
        if self.too_slow_for_s:
            return Trouble.TOO_SLOW.told(model=self.config.model, seconds=f"{self.too_slow_for_s:.1f}")
        return "" if self.dimension else Trouble.PREPARING.told(model=self.config.model)


class ViewVector(models.Model):
    """One view of a node, embedded. The view's text follows from the node, so only its digest is kept."""

    space = models.ForeignKey(Space, models.DO_NOTHING, db_index=False, related_name="+")
    node = models.ForeignKey("memories.Node", models.DO_NOTHING, db_index=False, related_name="+")
    # Its node's, which chooses its graph.
    person = models.ForeignKey(
        "access.Person", models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+"
    )
    kind = models.SmallIntegerField()
    digest = models.BigIntegerField()
    hubness = models.FloatField()
    vector = HalfVectorField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["node", "space", "kind", "digest"], name="view_vector_is_unique")
        ]
        indexes = [
            models.Index(fields=["person", "space"], condition=Q(person__isnull=False), name="view_vector_by_person")
        ]


class Stale(models.Model):
    """The indexing queue: this node has views that this space may lack."""

    space = models.ForeignKey(Space, models.DO_NOTHING, db_index=False, related_name="+")
    node = models.ForeignKey("memories.Node", models.DO_NOTHING, db_index=False, related_name="+")
    # Every write sets it anew, which tells the indexer that what it has just embedded is out of date.
    marked_at = models.DateTimeField()
    rebuild = models.BooleanField(default=False, help_text="Embed unchanged views again too.")
    has_gist = models.BooleanField(db_default=False, help_text="It can be found by meaning, and its other views wait.")
    error = models.TextField(blank=True)
    retry_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["node", "space"], name="stale_mark_is_unique")]
        indexes = [models.Index(fields=["space", "marked_at"], name="stale_queue")]


class StoredTerms(models.Model):
    """A node's `NodeTerms`, so that recall never has to cut a memory into words."""

    node = models.OneToOneField("memories.Node", models.DO_NOTHING, primary_key=True, related_name="+")
    terms = models.TextField(help_text="With spaces between.")
    length = models.PositiveIntegerField()
    glossary = models.TextField(help_text="JSON, which only recall reads.")
    examples = models.TextField(db_default="", help_text="The terms of each, on a line.")
    likely = models.TextField(db_default="", help_text="The terms of each likely prompt, on a line.")
    labels = models.TextField(db_default="", help_text="Those of its terms that the content lacks.")
    wording = models.BigIntegerField(null=True, help_text="A digest of the content.")
    shelf = models.TextField(db_default="", help_text="On which its terms were counted.")
    recipe = models.PositiveIntegerField(db_index=True)


class Posting(models.Model):
    """The key's order lets recall read a term's strongest postings and stop."""

    pk = models.CompositePrimaryKey("term", "impact", "node_id")
    term = models.TextField(db_collation="C")
    impact = models.SmallIntegerField()
    # Checking a foreign key for each of a memory's dozens of postings would double the cost of a write.
    node = models.ForeignKey("memories.Node", models.DO_NOTHING, db_constraint=False, related_name="+")


class TermCount(models.Model):
    """How many nodes of a shelf have a term. Every node has the empty term, so that row counts the shelf."""

    term = models.TextField(primary_key=True, db_collation="C")
    nodes = models.IntegerField()


class WrittenViews(models.Model):
    """What the view LLM wrote for a node, or why it could not."""

    node = models.OneToOneField("memories.Node", models.DO_NOTHING, primary_key=True, related_name="written_views")
    source = models.BigIntegerField(help_text="The digest of the text that it read.")
    gists = ArrayField(models.TextField(), default=list)
    questions = ArrayField(models.TextField(), default=list)
    error = models.TextField(blank=True)
    redo_at = models.DateTimeField(null=True)


class LlmDay(models.Model):
    """One day's use of the view LLM."""

    date = models.DateField(primary_key=True)
    calls = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    failures = models.PositiveIntegerField(default=0)
    paused_at = models.DateTimeField(null=True)
    paused_until = models.DateTimeField(null=True)
