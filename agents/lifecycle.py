"""The text that an agent gets at session start, with each prompt and after a tool call."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID

from access.runtimes import RUNTIMES
from agents.budget import Piece, fitted
from agents.events import Event
from agents.hints import hint_for_prompt, hint_for_tool_call
from agents.layouts import boot_node_text, paragraphs, session_line
from agents.left_off import left_off_line
from agents.map.sending import NO_MAP, send_map
from agents.settings import BOOT_PREAMBLE, PROMPT_RECALL_PREAMBLE, STARTUP_RECALL_PREAMBLE, guidance
from analytics.bills import note_sent
from analytics.conversations import (
    STARTUP_SESSION_ID,
    context_of,
    has_lost_its_start,
    inherited,
    note_context_mark,
    start_conversation,
)
from analytics.log import had_startup_recall
from analytics.models import Phase, SentText
from analytics.recaps import note_turn_end
from common.events import PROMPT_SUBMIT, SESSION_START, SUBAGENT_START, TOOL_DONE, TURN_END, UNHEARD
from memories.selectors import Boot, boot_for
from memories.visibility import Visibility
from recall.block import render_block, timeout_notice
from recall.pipeline.deadline import Deadline, OutOfTime
from recall.pipeline.query import Query
from recall.pipeline.wrappers import typed_text
from recall.services import LOG_GRACE_MS, Answer, Caller, ready_to_recall, recall
from recall.settings import ON_TOOL_CALLS
from recall.tools.services import recall_on_call
from recall.tools.watch import tool_watch
from settings_app.declarations import Values

MAP_GRACE_MS = 300  # a slow embedder may have used up the time, and the map does not need it


@dataclass(frozen=True)
class Injection:
    text: str = ""
    query_id: UUID | None = None
    uris: list[str] = field(default_factory=list)
    tool_watch: dict[str, Any] | None = None


def handle_event(event: Event) -> Injection:
    if not event.is_known:
        return Injection()
    if event.name == PROMPT_SUBMIT and not typed_text(event.prompt):
        return Injection()
    with ready_to_recall(event.session_id) as (settings, deadline):
        try:
            event = _in_its_conversation(event)
            injection = HANDLERS[event.name](event, settings, deadline)
        except OutOfTime:
            return Injection("" if event.name == TOOL_DONE else render_block([timeout_notice(deadline.limit_ms)]))
        watch = _tool_watch(event, settings)
        return replace(injection, tool_watch=watch) if watch else injection


def session_start_text(
    settings: Values, boot: Boot, map_text: str, blocks: str, session_id: str, max_bytes: int | None, left_off: str = ""
) -> str:
    """The blocks are kept first, since they are small and are logged as Shown."""
    pieces = [
        Piece(guidance(settings), "the guidance (lore_guidance)", rank=1),
        Piece(session_line(session_id) if guidance(settings) else ""),
        Piece(settings[BOOT_PREAMBLE] if boot.loaded else "", rank=3),
        *(Piece(boot_node_text(role, node), str(node.uri), rank=2) for role, node in boot.loaded),
        Piece(left_off, rank=3),
        Piece(map_text, rank=4),
        Piece(blocks and settings[STARTUP_RECALL_PREAMBLE], rank=3),
        Piece(blocks, "this project's memories (lore_search)"),
    ]
    return fitted(pieces, max_bytes)


def prompt_text(settings: Values, block: str, max_bytes: int | None, hint: str = "") -> str:
    pieces = [
        Piece(block and settings[PROMPT_RECALL_PREAMBLE], rank=1),
        Piece(block, "memories for this prompt (lore_search)"),
        Piece(hint),
    ]
    return fitted(pieces, max_bytes)


def _in_its_conversation(event: Event) -> Event:
    if not event.parent_session_id:
        return event
    return replace(event, visibility=inherited(event.parent_session_id, event.visibility))


def _turn(event: Event, settings: Values, deadline: Deadline) -> Injection:
    """A prompt, after the session-start text if the host has dropped that."""
    if event.context_mark is not None and has_lost_its_start(event.session_id, event.context_mark):
        start = _session_start(event, settings, deadline)
        left = event.max_bytes and event.max_bytes - len(f"{start.text}\n\n".encode())
        prompt = _prompt(replace(event, max_bytes=left), settings, deadline)
        return replace(prompt, text=paragraphs(start.text, prompt.text), uris=start.uris + prompt.uris)
    return _prompt(event, settings, deadline)


def _prompt(event: Event, settings: Values, deadline: Deadline) -> Injection:
    query = Query(event.prompt, visibility=event.visibility)
    answer = recall(query, Caller(event.actor, event.runtime, event.session_id, is_host=True), settings, deadline)
    hint = hint_for_prompt(event, answer.trace, settings, deadline)
    text = prompt_text(settings, _block(answer, event, Phase.PROMPT), event.max_bytes, hint)
    _bill(text, SentText.Occasion.PROMPT, event, deadline)
    return Injection(text, answer.query_id, answer.uris)


def _session_start(event: Event, settings: Values, deadline: Deadline) -> Injection:
    try:
        start_conversation(event.session_id, event.visibility)
        if event.context_mark is not None:
            note_context_mark(event.session_id, event.context_mark)
        if event.context_mark == UNHEARD:
            return Injection()
        visibility = context_of(event.session_id).applied_to(event.visibility)  # a resumed one may name no project
        boot = boot_for(event.runtime, visibility)
        left_off = _left_off(event, visibility)
        interval = RUNTIMES[event.runtime].startup_interval
        repeated = interval and had_startup_recall(event.session_id, interval)
    except OutOfTime:
        notice = render_block([timeout_notice(deadline.limit_ms)])
        return Injection(session_start_text(settings, Boot([], [], []), "", notice, event.session_id, event.max_bytes))
    blocks, uris = ("", []) if repeated else _startup_recall(event, settings, deadline)
    rest = session_start_text(settings, boot, "", blocks, event.session_id, event.max_bytes, left_off)
    map_text = _map_beside(rest, event, visibility, settings, deadline)
    text = session_start_text(settings, boot, map_text, blocks, event.session_id, event.max_bytes, left_off)
    _bill(text, SentText.Occasion.START, event, deadline)
    return Injection(text, uris=uris)


def _tool_done(event: Event, settings: Values, deadline: Deadline) -> Injection:
    if not settings[ON_TOOL_CALLS]:
        return Injection()
    caller = Caller(event.actor, event.runtime, event.session_id)
    answer = recall_on_call(event.tool, event.visibility, caller, settings, deadline)
    if not answer.shown:
        return Injection(hint_for_tool_call(event, settings, deadline))
    text = render_block(answer.lines, event.session_id, answer.query_id)
    _bill(text, SentText.Occasion.CALL, event, deadline)
    return Injection(text, answer.query_id, [lead.uri for lead in answer.shown])


def _tool_watch(event: Event, settings: Values) -> dict[str, Any] | None:
    is_start = event.name in (SESSION_START, SUBAGENT_START)
    if event.wants_tool_watch or (is_start and TOOL_DONE in RUNTIMES[event.runtime].formats):
        with suppress(OutOfTime):
            return tool_watch(context_of(event.session_id).applied_to(event.visibility), settings)
    return None


def _turn_end(event: Event, settings: Values, deadline: Deadline) -> Injection:
    if not event.parent_session_id:
        with suppress(OutOfTime):
            visibility = context_of(event.session_id).applied_to(event.visibility)
            note_turn_end(replace(event.author, visibility=visibility), event.branch, event.answer, settings)
    return Injection()


def _left_off(event: Event, visibility: Visibility) -> str:
    """A subagent has its task, and a runtime that reports no turns may have no way to open the address."""
    if event.parent_session_id or TURN_END not in RUNTIMES[event.runtime].formats:
        return ""
    return left_off_line(replace(event.author, visibility=visibility), event.branch)


def _map_beside(rest: str, event: Event, visibility: Visibility, settings: Values, deadline: Deadline) -> str:
    """It takes only the room that the rest leaves, and so never costs a boot memory its place."""
    limit = event.max_bytes or RUNTIMES[event.runtime].cuts_at_bytes
    room = limit and limit - len(f"{rest}\n\n".encode())
    deadline.allow_at_least(MAP_GRACE_MS)
    try:
        return send_map(replace(event.author, visibility=visibility), settings, room)
    except OutOfTime:
        return NO_MAP


def _bill(text: str, occasion: SentText.Occasion, event: Event, deadline: Deadline) -> None:
    deadline.allow_at_least(LOG_GRACE_MS)
    with suppress(OutOfTime):
        note_sent(event.actor, event.runtime, occasion, text)


def _startup_recall(event: Event, settings: Values, deadline: Deadline) -> tuple[str, list[str]]:
    names = {name.casefold(): name for name in (*event.visibility.project_names, event.runtime_id) if name}
    caller = Caller(event.actor, event.runtime, event.session_id, Phase.STARTUP)
    blocks: list[str] = []
    uris: list[str] = []
    for name in names.values():
        # Docs name their own project, and often the agent, in passing. The map lists them.
        query = Query(name, visibility=event.visibility, already_shown=frozenset(uris), written_only=True)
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


HANDLERS = {
    SESSION_START: _session_start,
    SUBAGENT_START: _session_start,
    PROMPT_SUBMIT: _turn,
    TOOL_DONE: _tool_done,
    TURN_END: _turn_end,
}
