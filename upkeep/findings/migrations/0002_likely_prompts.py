from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="finding",
            name="kind",
            field=models.TextField(
                choices=[
                    ("duplicate", "Near duplicate"),
                    ("broad", "Broad memory"),
                    ("missed", "Probable miss"),
                    ("unused", "Shown, never used"),
                    ("language", "Glossary in one language"),
                    ("disclosure", "Weak disclosure"),
                    ("priority", "Idle priority"),
                    ("likely_prompts", "No likely prompts"),
                ]
            ),
        ),
    ]
