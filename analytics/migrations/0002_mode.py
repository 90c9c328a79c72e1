from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("analytics", "0001_initial")]

    operations = [
        migrations.AddField("loggedrecall", "only_projects", models.BooleanField(db_default=False, default=False)),
        migrations.AddField("triedprompt", "only_project", models.BooleanField(default=False)),
    ]
