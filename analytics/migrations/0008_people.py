from django.db import migrations, models

import access.acting

MODELS = (
    *("client", "conversation", "loggedrecall", "opening", "probablemiss", "recap", "savehint", "sentmap"),
    *("senttext", "shownline", "toolcalls", "triedprompt"),
)
UNIQUE_FOR_A_PERSON = {
    ("client", "client_is_unique"): ("actor", "client_type"),
    ("recap", "recap_is_unique"): ("session_id", "project", "branch"),
    ("savehint", "hint_is_unique"): ("session_id", "number"),
    ("sentmap", "map_is_unique"): ("actor", "client_type", "session_id"),
    ("senttext", "sent_text_is_unique"): ("day", "actor", "client_type", "occasion"),
    ("toolcalls", "tool_calls_are_unique"): ("day", "client_type"),
}
# Two tokens may each have had one.
KEEP_THE_LATER_RECAP = """
delete from analytics_recap recap using analytics_recap later
where (later.session_id, later.project, later.branch) = (recap.session_id, recap.project, recap.branch)
    and (later.ended_at, later.id) > (recap.ended_at, recap.id)
"""


def person() -> "models.ForeignKey[models.Model, models.Model]":
    """A constant default gives every row to the first person without rewriting any."""
    return models.ForeignKey(
        "access.person",
        models.CASCADE,
        default=access.acting.acting_person,
        db_default=1,
        db_index=False,
        related_name="+",
    )


class Migration(migrations.Migration):
    dependencies = [("access", "0003_people"), ("analytics", "0007_tool_calls")]

    operations = [
        migrations.RunSQL(KEEP_THE_LATER_RECAP, migrations.RunSQL.noop),
        *(migrations.RemoveConstraint(model, name) for model, name in UNIQUE_FOR_A_PERSON),
        migrations.AlterField("recap", "actor", models.TextField(blank=True)),  # so that going back has a value
        migrations.RemoveField("recap", "actor"),
        migrations.AlterField("conversation", "session_id", models.TextField()),
        migrations.AddField(
            "conversation",
            "id",
            models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID"),
        ),
        *(migrations.AddField(model, "person", person()) for model in MODELS),
        *(
            migrations.AddConstraint(model, models.UniqueConstraint(fields=("person", *fields), name=name))
            for (model, name), fields in UNIQUE_FOR_A_PERSON.items()
        ),
        migrations.AddConstraint(
            "conversation", models.UniqueConstraint(fields=("person", "session_id"), name="conversation_is_unique")
        ),
        migrations.RemoveIndex("loggedrecall", "recall_by_time"),
        migrations.AddIndex("loggedrecall", models.Index(fields=["created_at"], name="recall_by_time")),
        migrations.AddIndex(
            "loggedrecall",
            models.Index(
                fields=["person", "created_at"],
                include=("client_type", "phase", "outcome", "degraded"),
                name="recall_by_person",
            ),
        ),
        # Nothing else would, and the planner would go on guessing that a person has one row in two hundred.
        migrations.RunSQL([f"analyze analytics_{model} (person_id)" for model in MODELS], migrations.RunSQL.noop),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    "shownline",
                    "recall",
                    models.ForeignKey("analytics.loggedrecall", models.DO_NOTHING, related_name="lines"),
                ),
                migrations.AlterField(
                    "recap",
                    "first_recall",
                    models.ForeignKey("analytics.loggedrecall", models.DO_NOTHING, null=True, related_name="+"),
                ),
            ]
        ),
    ]
