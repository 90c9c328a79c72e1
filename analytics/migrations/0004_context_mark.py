from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("analytics", "0003_unquoted_causes")]

    operations = [
        migrations.AddField(
            model_name="conversation",
            name="context_mark",
            field=models.TextField(blank=True, db_default="", help_text="The host's, at the latest session start."),
        ),
    ]
