from django.utils.translation import gettext_lazy as _

from settings_app.declarations import Section

LOG = Section("log", _("Recall log"), order=50)

STORE_PROMPTS = LOG.declare(
    "recall.log.store_prompts",
    True,
    _("Store prompts"),
    _("Needed to read and replay an entry. Turning it off also erases the stored ones; the counts stay."),
    safer=min,
)
KEEP_PROMPTS_DAYS = LOG.declare(
    "recall.log.keep_prompts_days",
    30,
    _("Days to keep prompts"),
    _("Older ones are erased; the counts stay."),
    min=1,
    max=3650,
    safer=min,
)
