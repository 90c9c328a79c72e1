from django.utils.translation import gettext_lazy as _

from access.runtimes import RUNTIMES
from settings_app.declarations import Section, Values

DEFAULT_GUIDANCE = """\
# Long-term memory

The `lore_*` tools hold a memory that outlasts this conversation. Pass `session_id` in every call.

- A prompt may bring a recall block of leads: `score | URI | matched words`. Open those that fit before you act. It \
misses many, so check the map too, and search before you ask the user.
- If the code or the user contradicts a memory, believe them and update it.
- Save at once what a later session would need: a decision and why, a correction, a procedure, a trap and its fix. \
No secrets (say where they are kept), passing state, or what the repository says. If the map has a memory on the \
topic, update that one.
- Else, a standing rule for all work ("always", "never"): append a line to `core://agent`. Who the user is: \
`preferences://user`. Create them if missing, at priority 0. Only these load in full in every session, so \
keep them short.
- Anything else: one topic a memory, in the user's language, with a telling title, under `project://<repository>/`, or \
`preferences://` for a habit. A project's standing rule gets priority 1."""

# MCP's `instructions`, for a host whose hook brings the guidance. A hook may be off, or not yet approved.
BRIEF_GUIDANCE = "Long-term memory. If this session did not start with its guidance, call lore_guidance and lore_boot."

LIFECYCLE = Section("lifecycle", _("Texts for agents"), order=30, panel="agent_preview")

GUIDANCE_ON = LIFECYCLE.declare(
    "lifecycle.guidance.enabled",
    True,
    _("Send guidance"),
    _("Tell agents how to use memory, both when a session starts and through MCP."),
)
GUIDANCE = LIFECYCLE.declare(
    "lifecycle.guidance.global",
    DEFAULT_GUIDANCE,
    _("Guidance"),
    _("This text tells agents when to read memories and how to write them."),
    rows=14,
)
BOOT_PREAMBLE = LIFECYCLE.declare(
    "lifecycle.boot.preamble",
    "## Standing memories, for the whole session",
    _("Boot preamble"),
    _("This text comes before the boot memories when a session starts."),
    rows=3,
)
MAP_BYTES = LIFECYCLE.declare(
    "lifecycle.map.max_bytes",
    4000,
    _("Size of the map, in bytes"),
    _("The map lists the titles of memories for an agent when a session starts. Below 400 bytes, no map is sent."),
    min=0,
    max=32_000,
)
STARTUP_RECALL_PREAMBLE = LIFECYCLE.declare(
    "lifecycle.startup_recall.preamble",
    "## Leads for this workspace",
    _("Startup recall preamble"),
    _("This text comes before the recall blocks when a session starts."),
    rows=3,
)
PROMPT_RECALL_PREAMBLE = LIFECYCLE.declare(
    "lifecycle.prompt_recall.preamble",
    "",
    _("Prompt recall preamble"),
    _("This text comes before the recall block of each prompt."),
    rows=2,
)
SAVE_HINTS = LIFECYCLE.declare(
    "lifecycle.save_hints.enabled",
    True,
    _("Send hints to save"),
    _(
        "Remind the agent to save a memory when the user corrects it or states a lasting fact, or when a command "
        "passes after many failures. A conversation gets at most three hints."
    ),
)


def guidance(settings: Values) -> str:
    return settings[GUIDANCE] if settings[GUIDANCE_ON] else ""


def instructions_for(client_type: str, settings: Values) -> str:
    """MCP's. The guidance is sent in full once, so not to a runtime whose hook brings it."""
    return guidance(settings) and (BRIEF_GUIDANCE if client_type in RUNTIMES else guidance(settings))
