from settings_app.declarations import Section

RECALL = Section("recall")

MIN_DISPLAY_SCORE = RECALL.declare(
    "recall.display.min_display_score",
    0.6,
    "Display threshold",
    "A memory is shown if its score reaches this. The scale is fitted so that 0.60 suits any model and library.",
    min=0,
    max=1,
)
MAX_DISPLAY_ITEMS = RECALL.declare(
    "recall.display.max_display_items", 3, "Lines in a block", "The most memories shown for one prompt.", min=1, max=20
)
TIMEOUT_MS = RECALL.declare(
    "recall.safety.timeout_ms",
    2000,
    "Time limit (ms)",
    "For one recall, or for all those of a session start. Past it the agent gets a notice.",
    min=500,
    max=30_000,
)
MAX_QUERY_CHARS = RECALL.declare(
    "recall.safety.max_query_chars",
    20_000,
    "Characters read",
    "Of a longer prompt, the start and the end are read, and the agent gets a notice.",
    min=50,
    max=20_000,
)
PRIORITY_BASE = RECALL.declare(
    "recall.bonus.priority_base",
    0.05,
    "Priority bonus",
    "What priority 0 adds to a score just over the threshold. It reorders what is shown, and never forces anything in.",
    min=0,
    max=0.5,
)
PRIORITY_STEP = RECALL.declare(
    "recall.bonus.priority_step", 0.01, "Priority step", "How much less each next priority adds.", min=0, max=0.1
)
PART_SCALES = {
    part: RECALL.declare(
        f"recall.weights.{part}",
        1.0,
        f"Weight of {part}",
        f"Multiplies the part of the score for {what}.",
        min=0,
        max=3,
    )
    for part, what in (
        ("meaning", "closeness in meaning"),
        ("words", "words that prompt and memory share"),
        ("glossary", "glossary terms found in the prompt"),
    )
}
