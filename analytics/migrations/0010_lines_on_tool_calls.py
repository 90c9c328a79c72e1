from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("analytics", "0009_daily_sums")]

    operations = [
        migrations.AddField(model_name="shownline", name="on_tool_call", field=models.BooleanField(db_default=False)),
        migrations.RunSQL(
            "update analytics_shownline set on_tool_call = true "
            "where recall_id in (select query_id from analytics_loggedrecall where phase = 'tool')",
            migrations.RunSQL.noop,
        ),
    ]
