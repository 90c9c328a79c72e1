import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Dismissal",
            fields=[
                ("finding_id", models.UUIDField(primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Finding",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        help_text="The same in every survey, for the same kind and memories.",
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("duplicate", "Near duplicate"),
                            ("broad", "Broad memory"),
                            ("missed", "Probable miss"),
                            ("unused", "Shown, never used"),
                            ("language", "Glossary in one language"),
                            ("disclosure", "Weak disclosure"),
                            ("priority", "Idle priority"),
                        ]
                    ),
                ),
                ("node_uuid", models.UUIDField(help_text="Of a pair, the newer, unless that is a boot memory.")),
                ("version", models.PositiveIntegerField(help_text="The one that was judged.")),
                ("other_uuid", models.UUIDField(null=True)),
                ("other_version", models.PositiveIntegerField(null=True)),
                ("harm", models.FloatField(help_text="In the points of `harm.py`.")),
                (
                    "evidence",
                    models.JSONField(
                        default=dict, help_text="Under `text` and `log`: counts, and ids in the recall log."
                    ),
                ),
            ],
            options={
                "ordering": ["-harm", "id"],
            },
        ),
        migrations.CreateModel(
            name="Survey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "basis",
                    models.TextField(
                        default="", help_text="The rules and the space. With others, all is examined again."
                    ),
                ),
                ("last_change", models.BigIntegerField(default=0)),
                ("last_vector", models.BigIntegerField(default=0)),
                ("memories", models.PositiveIntegerField(default=0)),
                ("log", models.TextField(default="", help_text="A fingerprint of the recall log.")),
                ("started_at", models.DateTimeField(null=True)),
                ("took_s", models.FloatField(default=0)),
                (
                    "wanted_at",
                    models.DateTimeField(help_text="When a reader last asked the worker for a survey.", null=True),
                ),
            ],
        ),
    ]
