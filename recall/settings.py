from django.utils.translation import gettext_lazy as _

from settings_app.declarations import Section

RECALL = Section("recall", _("Recall"), order=10)

MIN_DISPLAY_SCORE = RECALL.declare(
    "recall.display.min_display_score",
    0.6,
    _("Display threshold"),
    _("A memory is shown if its score reaches this. The scale is fitted so that 0.60 suits any model and library."),
    min=0,
    max=1,
)
MAX_DISPLAY_ITEMS = RECALL.declare(
    "recall.display.max_display_items",
    3,
    _("Lines in a block"),
    _("The most memories shown for one prompt."),
    min=1,
    max=20,
)
ON_TOOL_CALLS = RECALL.declare(
    "recall.tool_calls.enabled",
    True,
    _("Recall on tool calls"),
    _("Show a memory after a failure, or when an agent touches its files or runs a command that it warns of."),
)
TIMEOUT_MS = RECALL.declare(
    "recall.safety.timeout_ms",
    2000,
    _("Time limit (ms)"),
    _("For one recall, or for all those of a session start. Past it the agent gets a notice."),
    min=500,
    max=30_000,
)
MAX_QUERY_CHARS = RECALL.declare(
    "recall.safety.max_query_chars",
    20_000,
    _("Characters read"),
    _("Of a longer prompt, the start and the end are read, and the agent gets a notice."),
    min=50,
    max=20_000,
)
PRIORITY_BASE = RECALL.declare(
    "recall.bonus.priority_base",
    0.05,
    _("Priority bonus"),
    _("What priority 0 adds to a score just over the threshold. It reorders, and never forces anything in."),
    min=0,
    max=0.5,
)
PRIORITY_STEP = RECALL.declare(
    "recall.bonus.priority_step", 0.01, _("Priority step"), _("How much less each next priority adds."), min=0, max=0.1
)
PART_SCALES = {
    part: RECALL.declare(f"recall.weights.{part}", 1.0, label, help, min=0, max=3)
    for part, label, help in (
        ("meaning", _("Weight of meaning"), _("Multiplies the part of the score for closeness in meaning.")),
        ("words", _("Weight of words"), _("Multiplies the part of the score for words that prompt and memory share.")),
        ("glossary", _("Weight of glossary"), _("Multiplies the part of the score for glossary terms in the prompt.")),
    )
}
