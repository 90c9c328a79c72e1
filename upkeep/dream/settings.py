from django.utils.translation import gettext_lazy as _

from settings_app.declarations import Section

DREAM = Section("dream", _("Dream"), order=61)

ENABLED = DREAM.declare(
    "dream.enabled",
    True,
    _("Run daily"),
    _(
        "Dream runs only while the view LLM is set. It proposes merges, splits and rewrites for you to approve or "
        "reject."
    ),
    safer=min,
)
CALLS_PER_RUN = DREAM.declare(
    "dream.max_calls_per_run",
    5,
    _("Calls per run"),
    _("Each call makes at most one proposal, and counts towards the view LLM's calls per day."),
    min=1,
    max=20,
    safer=min,
)
