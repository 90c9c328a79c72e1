import django.db.models.deletion
import django.db.models.functions.comparison
from django.db import migrations, models

import memories.models


class Migration(migrations.Migration):
    dependencies = [
        ("access", "0003_people"),
        ("memories", "0010_shelves"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="node",
            name="node_uri_is_unique",
        ),
        migrations.AddField(
            model_name="change",
            name="person",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="access.person",
            ),
        ),
        migrations.AddField(
            model_name="node",
            name="person",
            field=memories.models.PersonOfAddress(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="access.person",
            ),
        ),
        migrations.AddField(
            model_name="revision",
            name="person",
            field=memories.models.PersonOfAddress(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="access.person",
            ),
        ),
        migrations.RunSQL(
            [
                "update memories_change set person_id = 1",
                "update memories_node set person_id = 1 where lower(domain) in ('preferences', 'personal')",
                "update memories_revision set person_id = 1 where lower(domain) in ('preferences', 'personal')",
                "update memories_revision earlier set person_id = 1 from memories_revision later "
                "where later.node_uuid = earlier.node_uuid and later.version > earlier.version "
                "and later.person_id = 1 and earlier.person_id is null",
                "set constraints all immediate",
            ],
            migrations.RunSQL.noop,
        ),
        migrations.AddIndex(
            model_name="node",
            index=models.Index(condition=models.Q(("person__isnull", False)), fields=["person"], name="node_by_person"),
        ),
        migrations.AddConstraint(
            model_name="node",
            constraint=models.UniqueConstraint(
                models.F("domain"),
                models.F("path"),
                django.db.models.functions.comparison.Coalesce("person", 0),
                name="node_uri_is_unique",
            ),
        ),
        migrations.AddConstraint(
            model_name="node",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("domain__iregex", "^(preferences|personal)$"), ("person__isnull", False)),
                    models.Q(models.Q(("domain__iregex", "^(preferences|personal)$"), _negated=True), ("person", None)),
                    _connector="OR",
                ),
                name="node_has_its_person",
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("domain__iregex", "^(preferences|personal)$"), _negated=True),
                    ("person__isnull", False),
                    _connector="OR",
                ),
                name="revision_has_its_person",
            ),
        ),
    ]
