from django.utils.translation import gettext_lazy as _

from settings_app.declarations import Section

RECALL = Section("recall", _("Recall"), order=10)

MIN_DISPLAY_SCORE = RECALL.declare(
    "recall.display.min_display_score",
    0.6,
    _("Display threshold"),
    _("A memory is shown if its score reaches this value. Scores are calibrated, so 0.60 suits any model and library."),
    min=0,
    max=1,
)
MAX_DISPLAY_ITEMS = RECALL.declare(
    "recall.display.max_display_items",
    3,
    _("Lines in a recall block"),
    _("At most this many memories are shown for one prompt."),
    min=1,
    max=20,
)
ON_TOOL_CALLS = RECALL.declare(
    "recall.tool_calls.enabled",
    True,
    _("Recall on tool calls"),
    _(
        "Show a memory when a tool call fails, when the agent reads or edits the memory's files, or when it runs a "
        "command that the memory warns about."
    ),
)
TIMEOUT_MS = RECALL.declare(
    "recall.safety.timeout_ms",
    2000,
    _("Time limit (ms)"),
    _(
        "This is the limit for one recall, or for all the recalls of a session start together. When it is exceeded, "
        "the agent gets a notice instead."
    ),
    min=500,
    max=30_000,
)
MAX_QUERY_CHARS = RECALL.declare(
    "recall.safety.max_query_chars",
    20_000,
    _("Characters read from a prompt"),
    _("If a prompt is longer, only its start and its end are read, and the agent is told so."),
    min=50,
    max=20_000,
)
PRIORITY_BASE = RECALL.declare(
    "recall.bonus.priority_base",
    0.05,
    _("Priority bonus"),
    _(
        "Priority 0 adds this to a score that is just over the threshold. The bonus changes the order of the "
        "memories shown, and never lifts one over the threshold."
    ),
    min=0,
    max=0.5,
)
PRIORITY_STEP = RECALL.declare(
    "recall.bonus.priority_step",
    0.01,
    _("Priority step"),
    _("The bonus shrinks by this much for each priority after 0."),
    min=0,
    max=0.1,
)
PART_SCALES = {
    part: RECALL.declare(f"recall.weights.{part}", 1.0, label, help, min=0, max=3)
    for part, label, help in (
        (
            "meaning",
            _("Weight of meaning"),
            _("This multiplies the part of the score that measures closeness in meaning."),
        ),
        (
            "words",
            _("Weight of words"),
            _("This multiplies the part of the score for words that the prompt and the memory share."),
        ),
        (
            "glossary",
            _("Weight of glossary"),
            _("This multiplies the part of the score for glossary terms that occur in the prompt."),
        ),
    )
}
