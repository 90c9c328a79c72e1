import django.db.models.deletion
import django.db.models.functions.comparison
import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("access", "0003_people"),
        ("checks", "0001_initial"),
        ("memories", "0011_people"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="savedcheck",
            name="check_is_unique",
        ),
        migrations.AddField(
            model_name="savedcheck",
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
                update checks_savedcheck saved set person_id = (
                    select person_id from memories_revision where node_uuid = saved.node_uuid
                    order by version desc limit 1
                )
                """,
                "set constraints all immediate",
            ],
            migrations.RunSQL.noop,
        ),
        migrations.AddConstraint(
            model_name="savedcheck",
            constraint=models.UniqueConstraint(
                models.F("node_uuid"),
                django.db.models.functions.text.MD5("prompt"),
                django.db.models.functions.text.MD5("project"),
                django.db.models.functions.comparison.Coalesce("person", 0),
                name="check_is_unique",
            ),
        ),
    ]
