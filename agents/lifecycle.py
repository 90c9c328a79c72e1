"""The text that an agent gets at session start and with each prompt."""

from dataclasses import dataclass, field, replace
from uuid import UUID

from access.runtimes import RUNTIMES
from agents.budget import Piece, fitted
from agents.events import Event
from agents.layouts import boot_node_text, paragraphs, recent_text, session_line
from agents.settings import BOOT_PREAMBLE, PROMPT_RECALL_PREAMBLE, STARTUP_RECALL_PREAMBLE, guidance
from analytics.conversations import (
    STARTUP_SESSION_ID,
    context_of,
    has_lost_its_start,
    inherited,
    note_context_mark,
    start_conversation,
)
from analytics.log import had_startup_recall
from analytics.models import Phase
from common.events import PROMPT_SUBMIT, SESSION_START, SUBAGENT_START, UNHEARD
from memories.selectors import Boot, boot_for
from recall.block import render_block, timeout_notice
from recall.pipeline.deadline import Deadline, OutOfTime
from recall.pipeline.query import Query
from recall.pipeline.wrappers import typed_text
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
    if not event.is_known or (event.name == PROMPT_SUBMIT and not typed_text(event.prompt)):
        return Injection()
    settings = current_settings()
    deadline = Deadline(settings[TIMEOUT_MS])
    try:
        event = _in_its_conversation(event, deadline)
        return HANDLERS[event.name](event, settings, deadline)
    except OutOfTime:
        return Injection(render_block([timeout_notice(deadline.limit_ms)]))


def session_start_text(settings: Values, boot: Boot, blocks: str, session_id: str, max_bytes: int | None) -> str:
    """The blocks are kept first, since they are small and are logged as Shown."""
    pieces = [
        Piece(guidance(settings), "the guidance (lore_guidance)", rank=1),
        Piece(session_line(session_id) if guidance(settings) else ""),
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


def _in_its_conversation(event: Event, deadline: Deadline) -> Event:
    if not event.parent_session_id:
        return event
    with deadline.over_queries():
        return replace(event, visibility=inherited(event.parent_session_id, event.visibility))


def _turn(event: Event, settings: Values, deadline: Deadline) -> Injection:
    """A prompt, after the session-start text if the host has dropped that."""
    if event.context_mark is not None:
        with deadline.over_queries():
            is_lost = has_lost_its_start(event.session_id, event.context_mark)
        if is_lost:
            start = _session_start(event, settings, deadline)
            left = event.max_bytes and event.max_bytes - len(f"{start.text}\n\n".encode())
            prompt = _prompt(replace(event, max_bytes=left), settings, deadline)
            return replace(prompt, text=paragraphs(start.text, prompt.text), uris=start.uris + prompt.uris)
    return _prompt(event, settings, deadline)


def _prompt(event: Event, settings: Values, deadline: Deadline) -> Injection:
    query = Query(event.prompt, visibility=event.visibility)
    answer = recall(query, Caller(event.actor, event.runtime, event.session_id, is_host=True), settings, deadline)
    text = prompt_text(settings, _block(answer, event, Phase.PROMPT), event.max_bytes)
    return Injection(text, answer.query_id, answer.uris)


def _session_start(event: Event, settings: Values, deadline: Deadline) -> Injection:
    try:
        with deadline.over_queries():
            start_conversation(event.session_id, event.visibility)
            if event.context_mark is not None:
                note_context_mark(event.session_id, event.context_mark)
            if event.context_mark == UNHEARD:
                return Injection()
            visibility = context_of(event.session_id).applied_to(event.visibility)  # a resumed one may name no project
            boot = boot_for(event.runtime, visibility)
            interval = RUNTIMES[event.runtime].startup_interval
            repeated = interval and had_startup_recall(event.session_id, interval)
    except OutOfTime:
        notice = render_block([timeout_notice(deadline.limit_ms)])
        return Injection(session_start_text(settings, Boot([], [], []), notice, event.session_id, event.max_bytes))
    blocks, uris = ("", []) if repeated else _startup_recall(event, settings, deadline)
    return Injection(session_start_text(settings, boot, blocks, event.session_id, event.max_bytes), uris=uris)


def _startup_recall(event: Event, settings: Values, deadline: Deadline) -> tuple[str, list[str]]:
    names = {name.casefold(): name for name in (*event.visibility.project_names, event.runtime_id) if name}
    caller = Caller(event.actor, event.runtime, event.session_id, Phase.STARTUP)
    blocks: list[str] = []
    uris: list[str] = []
    for name in names.values():
        query = Query(name, visibility=event.visibility, already_shown=frozenset(uris))
        answer = recall(query, caller, settings, deadline)
        blocks.append(_block(answer, event, Phase.STARTUP))
        uris += answer.uris
        if answer.trace is None:  # out of time
            break
    return paragraphs(*blocks), uris


def _block(answer: Answer, event: Event, phase: Phase) -> str:
    if RUNTIMES[event.runtime].tags_phase:
        return render_block(answer.lines, event.session_id, answer.query_id, phase)
    # Lore tags a startup block `boot`. An agent that copied that into a search would see past its project.
    own_id = phase == Phase.PROMPT or event.visibility.only_own
    return render_block(answer.lines, event.session_id if own_id else STARTUP_SESSION_ID, answer.query_id)


HANDLERS = {SESSION_START: _session_start, SUBAGENT_START: _session_start, PROMPT_SUBMIT: _turn}
