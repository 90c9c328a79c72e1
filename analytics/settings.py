from django.utils.translation import gettext_lazy as _

from settings_app.declarations import Section

LOG = Section("log", _("Recall log"), order=50)

STORE_PROMPTS = LOG.declare(
    "recall.log.store_prompts",
    True,
    _("Store prompts"),
    _(
        "Stored prompts let you replay a log entry. The agent's last answers are stored too, to tell it where it left "
        "off. Turning this off erases both, and keeps the counts."
    ),
    safer=min,
)
KEEP_PROMPTS_DAYS = LOG.declare(
    "recall.log.keep_prompts_days",
    30,
    _("Days to keep prompts"),
    _("Older prompts are erased, and the counts are kept."),
    min=1,
    max=3650,
    safer=min,
)
