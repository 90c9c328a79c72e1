from django.utils.translation import gettext_lazy as _

from settings_app.declarations import Section

LOG = Section("log", _("Recall log"), order=50)

STORE_PROMPTS = LOG.declare(
    "recall.log.store_prompts",
    True,
    _("Store prompts"),
    _(
        "Needed to replay an entry, and to tell an agent where it left off, for which last answers are stored too. "
        "Turning it off erases what is stored; the counts stay."
    ),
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
