from django.utils.translation import gettext_lazy as _

from settings_app.declarations import Section

POLICY = Section("policy", _("Write policy"), order=40)

PRIORITY_CAPS_ON = POLICY.declare(
    "policy.priority_budget_enabled",
    True,
    _("Cap priorities 0 and 1"),
    _("Allow at most 5 memories at priority 0 and 15 at priority 1, so that a high priority keeps its meaning."),
)
DISCLOSURE_WARNINGS_ON = POLICY.declare(
    "policy.disclosure_warning_enabled",
    True,
    _("Warn about disclosures and likely prompts"),
    _("Tell the writer when either is missing, or when a disclosure lists several situations."),
)
