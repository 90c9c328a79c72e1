import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
import pgvector.django.halfvec
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        pgvector.django.VectorExtension(),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "operation",
                    models.TextField(
                        choices=[("create", "Create"), ("update", "Update"), ("move", "Move"), ("delete", "Delete")]
                    ),
                ),
                (
                    "actor",
                    models.TextField(help_text="The name of the token, or of the command, that made the change."),
                ),
                ("client_type", models.TextField(blank=True)),
                ("session_id", models.TextField(blank=True, db_index=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="LlmDay",
            fields=[
                ("date", models.DateField(primary_key=True, serialize=False)),
                ("calls", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("paused_until", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Node",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("domain", models.TextField(db_collation="C")),
                ("path", models.TextField(db_collation="C")),
                ("content", models.TextField(blank=True)),
                ("disclosure", models.TextField(blank=True)),
                (
                    "glossary",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                ("priority", models.PositiveIntegerField()),
                ("version", models.PositiveIntegerField(default=1)),
                ("uuid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("content_written_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "parent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="children",
                        to="memories.node",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TermCount",
            fields=[
                ("term", models.TextField(db_collation="C", primary_key=True, serialize=False)),
                ("nodes", models.IntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="StoredTerms",
            fields=[
                (
                    "node",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="memories.node",
                    ),
                ),
                ("terms", models.TextField(help_text="With spaces between.")),
                ("length", models.PositiveIntegerField()),
                ("glossary", models.TextField(help_text="JSON, which only recall reads.")),
                ("recipe", models.PositiveIntegerField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="WrittenViews",
            fields=[
                (
                    "node",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="written_views",
                        serialize=False,
                        to="memories.node",
                    ),
                ),
                ("source", models.BigIntegerField(help_text="The digest of the text that it read.")),
                (
                    "gists",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                (
                    "questions",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("error", models.TextField(blank=True)),
                ("redo_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Glossary",
            fields=[],
            options={
                "verbose_name_plural": "glossaries",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("memories.node",),
        ),
        migrations.CreateModel(
            name="Posting",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "term", "impact", "node_id", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("term", models.TextField(db_collation="C")),
                ("impact", models.SmallIntegerField()),
                (
                    "node",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memories.node",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("domain", models.TextField(db_collation="C")),
                ("path", models.TextField(db_collation="C")),
                ("content", models.TextField(blank=True)),
                ("disclosure", models.TextField(blank=True)),
                (
                    "glossary",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                ("priority", models.PositiveIntegerField()),
                ("version", models.PositiveIntegerField(default=1)),
                ("node_uuid", models.UUIDField()),
                ("deleted", models.BooleanField(default=False)),
                (
                    "change",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="revisions", to="memories.change"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Space",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uuid", models.UUIDField(default=uuid.uuid4, unique=True)),
                (
                    "state",
                    models.TextField(choices=[("serving", "Serving"), ("filling", "Filling"), ("retired", "Retired")]),
                ),
                ("embedder", models.JSONField()),
                ("recipe", models.PositiveIntegerField()),
                ("dimension", models.PositiveIntegerField(null=True)),
                ("background", models.BinaryField(null=True)),
                ("error", models.TextField(blank=True)),
                (
                    "too_slow_for_s",
                    models.FloatField(help_text="A prompt waited this long for the embedder, in vain.", null=True),
                ),
                ("failures", models.PositiveIntegerField(default=0)),
                ("retry_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("state_since", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("state", "retired"), _negated=True),
                        fields=("state",),
                        name="one_space_in_each_live_state",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Stale",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("marked_at", models.DateTimeField()),
                ("rebuild", models.BooleanField(default=False, help_text="Embed unchanged views again too.")),
                ("error", models.TextField(blank=True)),
                ("retry_at", models.DateTimeField(null=True)),
                (
                    "node",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memories.node",
                    ),
                ),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memories.space",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ViewVector",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.SmallIntegerField()),
                ("digest", models.BigIntegerField()),
                ("hubness", models.FloatField()),
                ("vector", pgvector.django.halfvec.HalfVectorField()),
                (
                    "node",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memories.node",
                    ),
                ),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memories.space",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="node",
            index=models.Index(
                condition=models.Q(("priority__lt", 2)), fields=["priority"], name="node_capped_priority"
            ),
        ),
        migrations.AddConstraint(
            model_name="node",
            constraint=models.UniqueConstraint(fields=("domain", "path"), name="node_uri_is_unique"),
        ),
        migrations.AddConstraint(
            model_name="node",
            constraint=models.CheckConstraint(
                condition=models.Q(("path", ""), _negated=True), name="node_is_not_a_root"
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("node_uuid", "version"), name="revision_version_is_unique"),
        ),
        migrations.AddIndex(
            model_name="stale",
            index=models.Index(fields=["space", "marked_at"], name="stale_queue"),
        ),
        migrations.AddConstraint(
            model_name="stale",
            constraint=models.UniqueConstraint(fields=("node", "space"), name="stale_mark_is_unique"),
        ),
        migrations.AddConstraint(
            model_name="viewvector",
            constraint=models.UniqueConstraint(
                fields=("node", "space", "kind", "digest"), name="view_vector_is_unique"
            ),
        ),
    ]
