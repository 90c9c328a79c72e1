from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("dream", "0002_error_goes_with_the_proposal")]

    operations = [
        migrations.AlterField(
            model_name="run",
            name="ending",
            field=models.TextField(
                blank=True,
                choices=[
                    ("done", "No other finding calls for a merge, a split or a rewrite."),
                    (
                        "gave_up",
                        "Some findings wait for another model, since this one's answers about them were refused.",
                    ),
                    ("capped", "It stopped at `dream.max_calls_per_run`. The next run goes on from there."),
                    ("backlog", "It stopped because many proposals wait for you. Approve or reject some."),
                    (
                        "over_budget",
                        "The day's calls were used up. Wait, or raise `view_llm.max_calls_per_day`.",
                    ),
                    ("turned_off", "It was turned off in the settings before it finished."),
                    ("model_failed", "The model failed."),
                    ("crashed", "The worker could not finish it. The cause is in `logs/worker.log`."),
                ],
                help_text="Blank until it ends.",
            ),
        )
    ]
