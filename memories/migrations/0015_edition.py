from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memories", "0014_pause_start")]

    operations = [
        migrations.CreateModel(
            name="Edition",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stamp", models.UUIDField()),
            ],
        ),
        migrations.RunSQL("insert into memories_edition values (1, gen_random_uuid())", migrations.RunSQL.noop),
    ]
