import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("access", "0003_people"),
        ("dream", "0003_gave_up"),
        ("memories", "0011_people"),
    ]

    operations = [
        migrations.AddField(
            model_name="proposal",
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
            model_name="settled",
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
            model_name="succession",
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
                update dream_proposal set person_id = 1 where finding_kind = 'language' or exists (
                    select from memories_revision where id in (first_id, second_id) and person_id is not null
                )
                """,
                """
                update dream_succession set person_id = 1 where exists (
                    select from memories_node where uuid = heir and person_id is not null
                )
                """,
                "set constraints all immediate",
            ],
            migrations.RunSQL.noop,
        ),
    ]
