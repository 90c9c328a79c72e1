from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memories", "0005_content_terms")]

    operations = [
        migrations.AlterField(
            model_name="change",
            name="operation",
            field=models.TextField(
                choices=[
                    ("create", "Created"),
                    ("update", "Edited"),
                    ("move", "Moved"),
                    ("delete", "Deleted"),
                    ("split", "Split up"),
                    ("merge", "Merged"),
                    ("undo", "Undone"),
                ]
            ),
        ),
    ]
