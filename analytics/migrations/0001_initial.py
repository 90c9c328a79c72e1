import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Conversation",
            fields=[
                ("session_id", models.TextField(primary_key=True, serialize=False)),
                (
                    "projects",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                ("only_projects", models.BooleanField(default=False)),
                ("prompt_count", models.PositiveIntegerField(default=0)),
                (
                    "opened",
                    models.JSONField(
                        default=dict, help_text="By node UUID: its version, and the prompt count, when opened."
                    ),
                ),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="ProbableMiss",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True, db_index=True)),
                ("client_type", models.TextField(blank=True)),
                ("node_uuid", models.UUIDField()),
                ("search", models.TextField(blank=True)),
                ("query_id", models.UUIDField(help_text="Of that client's last prompt, if it was recent.", null=True)),
            ],
        ),
        migrations.CreateModel(
            name="TriedPrompt",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("prompt", models.TextField()),
                ("project", models.TextField(blank=True)),
                ("session_id", models.TextField(blank=True)),
                ("tried_at", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name="Client",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("actor", models.TextField()),
                ("client_type", models.TextField(blank=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("prompted_at", models.DateTimeField(null=True)),
                ("last_query_id", models.UUIDField(null=True)),
                ("searched_at", models.DateTimeField(null=True)),
                ("search", models.TextField(blank=True, db_default="")),
                (
                    "found",
                    django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), db_default=[], size=None),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("actor", "client_type"), name="client_is_unique")],
            },
        ),
        migrations.CreateModel(
            name="LoggedRecall",
            fields=[
                ("query_id", models.UUIDField(primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField()),
                ("client_type", models.TextField(blank=True)),
                ("session_id", models.TextField(blank=True)),
                ("phase", models.TextField(choices=[("prompt", "Prompt"), ("startup", "Startup")])),
                ("prompt", models.TextField(blank=True)),
                (
                    "projects",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), blank=True, size=None),
                ),
                (
                    "outcome",
                    models.TextField(choices=[("shown", "Shown"), ("silent", "Silent"), ("timed_out", "Timed out")]),
                ),
                ("degraded", models.TextField(blank=True, help_text="Why it had only keywords.")),
                ("block", models.TextField(blank=True)),
                ("ranking", models.JSONField(default=list, help_text="The first candidates: URI, score and verdict.")),
                ("duration_ms", models.FloatField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["session_id", "created_at"], name="recall_by_session"),
                    models.Index(
                        fields=["created_at"], include=("client_type", "outcome", "degraded"), name="recall_by_time"
                    ),
                    models.Index(
                        condition=models.Q(("prompt", ""), _negated=True),
                        fields=["created_at"],
                        name="recall_with_prompt",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ShownLine",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(db_index=True)),
                ("actor", models.TextField(help_text="The name of the token.")),
                ("client_type", models.TextField(blank=True)),
                ("node_uuid", models.UUIDField()),
                ("uri", models.TextField()),
                ("score", models.FloatField()),
                (
                    "opened_at",
                    models.DateTimeField(
                        help_text="By that client and soon after, with or without the ids.", null=True
                    ),
                ),
                ("used_at", models.DateTimeField(null=True)),
                (
                    "recall",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="lines", to="analytics.loggedrecall"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["node_uuid", "created_at"], name="shown_by_memory")],
            },
        ),
    ]
