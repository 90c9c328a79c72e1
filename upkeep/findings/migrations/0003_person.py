import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("access", "0003_people"),
        ("findings", "0002_likely_prompts"),
        ("memories", "0011_people"),
    ]

    operations = [
        migrations.AddField(
            model_name="dismissal",
            name="person",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="access.person",
            ),
        ),
        migrations.AddField(
            model_name="finding",
            name="person",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="access.person",
            ),
        ),
        migrations.RunSQL(
            [
                """
                update findings_finding set person_id = 1 where kind in ('missed', 'language') or exists (
                    select from memories_node where uuid in (node_uuid, other_uuid) and person_id is not null
                )
                """,
                """
                update findings_dismissal set person_id = (select person_id from findings_finding where id = finding_id)
                """,
                "set constraints all immediate",
            ],
            migrations.RunSQL.noop,
        ),
    ]
