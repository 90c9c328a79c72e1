import hashlib
from typing import Any

import django.contrib.postgres.fields
from django.db import migrations, models

WRITTEN, LIKELY = 3, 5


def questions_become_likely_prompts(apps: Any, schema_editor: Any) -> None:
    """What the view LLM wrote keeps its vectors, and the worker indexes its words. No model is called."""
    vectors, terms = (apps.get_model("memories", name).objects for name in ("ViewVector", "StoredTerms"))
    written = apps.get_model("memories", "WrittenViews").objects.exclude(questions=[])
    for views in written.iterator():
        digests = [
            int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
            for text in views.questions
        ]
        vectors.filter(node=views.node_id, kind=WRITTEN, digest__in=digests).update(kind=LIKELY)
    terms.filter(node__in=written.values("node")).update(recipe=0)


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0006_splits_and_merges"),
    ]

    operations = [
        *(
            migrations.AddField(
                model_name=model_name,
                name="likely_prompts",
                field=django.contrib.postgres.fields.ArrayField(
                    base_field=models.TextField(), blank=True, db_default=[], default=list, size=None
                ),
            )
            for model_name in ("node", "revision")
        ),
        migrations.AddField(
            model_name="storedterms",
            name="likely",
            field=models.TextField(db_default="", help_text="The terms of each likely prompt, on a line."),
        ),
        migrations.RunPython(questions_become_likely_prompts, migrations.RunPython.noop),
    ]
