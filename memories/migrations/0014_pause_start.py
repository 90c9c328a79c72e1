from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0013_approver"),
    ]

    operations = [
        migrations.AddField(
            model_name="llmday",
            name="paused_at",
            field=models.DateTimeField(null=True),
        ),
    ]
