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
                        "Some findings were skipped, because this model's earlier answers about them were refused. "
                        "They are tried again if you set another model.",
                    ),
                    (
                        "capped",
                        "The run stopped at the limit `dream.max_calls_per_run`. The next run continues from there.",
                    ),
                    ("backlog", "The run stopped because many proposals are waiting for you. Approve or reject some."),
                    (
                        "over_budget",
                        "The day's calls were used up. Wait, or raise `view_llm.max_calls_per_day`.",
                    ),
                    ("turned_off", "Dream was turned off in the settings before the run finished."),
                    ("model_failed", "The model failed."),
                    ("crashed", "The worker could not finish the run. The cause is in `logs/worker.log`."),
                ],
                help_text="Blank until it ends.",
            ),
        )
    ]
