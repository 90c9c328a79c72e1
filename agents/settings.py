from django.utils.translation import gettext_lazy as _

from settings_app.declarations import Section, Values

DEFAULT_GUIDANCE = """\
# Long-term memory

You have a memory that outlasts this conversation, through the `lore_*` tools. Each memory has a URI such as \
`project://shop/deploy`. Pass this conversation's `session_id` in every call.

## Reading
- A prompt may come with a recall block. Each line is a lead, `score | URI | matched words`, and holds no content.
- If a line may bear on the task, open it with `lore_get_node` before you act. Always copy `session_id` and \
`query_id` from the block's tag into that call. Skip lines that do not fit.
- With no block, use `lore_search` before you ask the user something that they may have told you before.
- A memory was true when it was written. If the code or the user says otherwise, believe them and update it.

## Writing
- Save what a later session would need and could not quickly find: a decision and its reason, a correction or \
preference from the user, a procedure, a trap and its fix. Save it when you learn it.
- Do not save secrets, passing state, what the repository already says, or text that you just read from memory.
- Search first. If a memory covers the topic, update it.
- One topic a memory, in the user's language, clear to someone who has not seen this conversation.
- `disclosure`: the one situation in which it matters, such as "When deploying the shop to production".
- `glossary`: two to six specific terms that the user would type, such as names, commands and error codes. If they \
use two languages, give both: `refund`, `退款`. Leave out general words such as "code".
- Put a project's facts under `project://<repository name>`, the user's habits under `preferences://`, and rules for \
all work under `core://`. Create a parent before its children.
- Use priority 2. Priority 1 is for a few key facts, and 0 for at most five.

## Tidying
Split a memory that has grown to cover several situations. Delete one that is no longer true. When the user asks you \
to tidy up, start with `lore_findings`."""

LIFECYCLE = Section("lifecycle", _("Texts for agents"), order=30, panel="agent_preview")

GUIDANCE_ON = LIFECYCLE.declare(
    "lifecycle.guidance.enabled", True, _("Send guidance"), _("Give agents the guidance at session start and over MCP.")
)
GUIDANCE = LIFECYCLE.declare(
    "lifecycle.guidance.global",
    DEFAULT_GUIDANCE,
    _("Guidance"),
    _("Tells agents when to read and how to write memories."),
    rows=14,
)
BOOT_PREAMBLE = LIFECYCLE.declare(
    "lifecycle.boot.preamble",
    "## Standing memories\n\nThe memories given here in full apply to the whole session.",
    _("Boot preamble"),
    _("Comes before the boot memories at session start."),
    rows=3,
)
STARTUP_RECALL_PREAMBLE = LIFECYCLE.declare(
    "lifecycle.startup_recall.preamble",
    "## Memories for this workspace\n\nThese match the project or the runtime. Open those that bear on your task.",
    _("Startup recall preamble"),
    _("Comes before the recall blocks at session start."),
    rows=3,
)
PROMPT_RECALL_PREAMBLE = LIFECYCLE.declare(
    "lifecycle.prompt_recall.preamble",
    "",
    _("Prompt recall preamble"),
    _("Comes before the recall block of each prompt."),
    rows=2,
)


def guidance(settings: Values) -> str:
    return settings[GUIDANCE] if settings[GUIDANCE_ON] else ""
