from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memories", "0009_followed_revisions")]

    operations = [
        migrations.AddField(
            model_name="storedterms",
            name="shelf",
            field=models.TextField(db_default="", help_text="On which its terms were counted."),
        ),
    ]
