from django.db import migrations


class Migration(migrations.Migration):
    """An endpoint's reply, which a logged cause quoted, may have repeated the prompt."""

    dependencies = [("analytics", "0002_mode")]

    operations = [
        migrations.RunSQL(
            r"""
            update analytics_loggedrecall
            set degraded = regexp_replace(degraded, '( answered (\d+|with no JSON)): .*', '\1.')
            where degraded <> ''
            """,
            migrations.RunSQL.noop,
        )
    ]
