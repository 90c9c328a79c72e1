from django.utils.translation import gettext_lazy as _

from settings_app.declarations import Section

DREAM = Section("dream", _("Dream"), order=61)

ENABLED = DREAM.declare(
    "dream.enabled",
    True,
    _("Run daily"),
    _("Only while the view LLM is set. It proposes merges, splits and rewrites, for you to approve or reject."),
    safer=min,
)
CALLS_PER_RUN = DREAM.declare(
    "dream.max_calls_per_run",
    5,
    _("Calls a run"),
    _("Each makes at most one proposal, and counts among the view LLM's calls a day."),
    min=1,
    max=20,
    safer=min,
)
