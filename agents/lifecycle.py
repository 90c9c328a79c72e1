"""The text that an agent gets at session start and with each prompt."""

from dataclasses import dataclass, field
from uuid import UUID

from access.runtimes import RUNTIMES
from agents.budget import Piece, fitted
from agents.events import Event
from agents.layouts import boot_node_text, paragraphs, recent_text
from agents.settings import BOOT_PREAMBLE, PROMPT_RECALL_PREAMBLE, STARTUP_RECALL_PREAMBLE, guidance
from analytics.conversations import STARTUP_SESSION_ID, start_conversation
from analytics.log import had_startup_recall
from analytics.models import Phase
from common.events import SESSION_START
from memories.selectors import Boot, boot_for
from recall.block import render_block, timeout_notice
from recall.pipeline.deadline import Deadline, OutOfTime
from recall.pipeline.projects import existing_projects
from recall.pipeline.query import Query
from recall.services import Answer, Caller, recall
from recall.settings import TIMEOUT_MS
from settings_app.declarations import Values
from settings_app.services import current_settings


@dataclass(frozen=True)
class Injection:
    text: str = ""
    query_id: UUID | None = None
    uris: list[str] = field(default_factory=list)


def handle_event(event: Event) -> Injection:
    if not event.is_known or not (event.name == SESSION_START or event.prompt.strip()):
        return Injection()
    settings = current_settings()
    deadline = Deadline(settings[TIMEOUT_MS])
    return (_session_start if event.name == SESSION_START else _prompt)(event, settings, deadline)


def session_start_text(settings: Values, boot: Boot, blocks: str, max_bytes: int | None) -> str:
    """The blocks are kept first, since they are small and are logged as Shown."""
    pieces = [
        Piece(guidance(settings), "the guidance (lore_guidance)", rank=1),
        Piece(settings[BOOT_PREAMBLE] if boot.recent or boot.loaded else "", rank=3),
        *(Piece(boot_node_text(role, node), str(node.uri), rank=2) for role, node in boot.loaded),
        Piece(recent_text(boot), rank=4),
        Piece(blocks and settings[STARTUP_RECALL_PREAMBLE], rank=3),
        Piece(blocks, "this project's memories (lore_search)"),
    ]
    return fitted(pieces, max_bytes)


def prompt_text(settings: Values, block: str, max_bytes: int | None) -> str:
    pieces = [
        Piece(block and settings[PROMPT_RECALL_PREAMBLE], rank=1),
        Piece(block, "memories for this prompt (lore_search)"),
    ]
    return fitted(pieces, max_bytes)


def _prompt(event: Event, settings: Values, deadline: Deadline) -> Injection:
    query = Query(event.prompt, projects=event.project_names, only_projects=event.only_projects)
    answer = recall(query, Caller(event.actor, event.runtime, event.session_id), settings, deadline)
    text = prompt_text(settings, _block(answer, event, Phase.PROMPT), event.max_bytes)
    return Injection(text, answer.query_id, answer.uris)


def _session_start(event: Event, settings: Values, deadline: Deadline) -> Injection:
    try:
        with deadline.over_queries():
            only = existing_projects(event.project_names, whole_names=True) if event.only_projects else None
            boot = boot_for(event.runtime, only)
            start_conversation(event.session_id, event.project_names, event.only_projects)
            interval = RUNTIMES[event.runtime].startup_interval
            repeated = interval and had_startup_recall(event.session_id, interval)
    except OutOfTime:
        notice = render_block([timeout_notice(deadline.limit_ms)])
        return Injection(session_start_text(settings, Boot([], [], []), notice, event.max_bytes))
    blocks, uris = ("", []) if repeated else _startup_recall(event, settings, deadline)
    return Injection(session_start_text(settings, boot, blocks, event.max_bytes), uris=uris)


def _startup_recall(event: Event, settings: Values, deadline: Deadline) -> tuple[str, list[str]]:
    names = {name.casefold(): name for name in (*event.project_names, event.runtime_id) if name}
    caller = Caller(event.actor, event.runtime, event.session_id, Phase.STARTUP)
    blocks: list[str] = []
    uris: list[str] = []
    for name in names.values():
        query = Query(
            name, projects=event.project_names, only_projects=event.only_projects, already_shown=frozenset(uris)
        )
        answer = recall(query, caller, settings, deadline)
        blocks.append(_block(answer, event, Phase.STARTUP))
        uris += answer.uris
        if answer.trace is None:  # out of time
            break
    return paragraphs(*blocks), uris


def _block(answer: Answer, event: Event, phase: Phase) -> str:
    if RUNTIMES[event.runtime].tags_phase:
        return render_block(answer.lines, event.session_id, answer.query_id, phase)
    return render_block(
        answer.lines, event.session_id if phase == Phase.PROMPT else STARTUP_SESSION_ID, answer.query_id
    )
