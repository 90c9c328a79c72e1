from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0004_example_terms"),
    ]

    operations = [
        migrations.AddField(
            model_name="storedterms",
            name="labels",
            field=models.TextField(db_default="", help_text="Those of its terms that the content lacks."),
        ),
        migrations.AddField(
            model_name="storedterms",
            name="wording",
            field=models.BigIntegerField(help_text="A digest of the content.", null=True),
        ),
    ]
