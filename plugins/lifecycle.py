"""The text that an agent gets at session start and with each prompt."""

from dataclasses import dataclass, field
from datetime import timedelta
from uuid import UUID

from analytics.conversations import STARTUP_SESSION_ID, start_conversation
from analytics.log import had_startup_recall
from analytics.models import Phase
from memories.selectors import boot_for
from plugins.hosts import SESSION_START, Event
from plugins.layouts import boot_text, paragraphs
from plugins.settings import BOOT_PREAMBLE, PROMPT_RECALL_PREAMBLE, STARTUP_RECALL_PREAMBLE, guidance
from recall.block import render_block, timeout_notice
from recall.deadline import Deadline, OutOfTime
from recall.query import Query
from recall.services import Answer, Caller, recall
from recall.settings import TIMEOUT_MS
from settings_app.declarations import Values
from settings_app.services import current_settings

OPENCODE_STARTUP_INTERVAL = timedelta(hours=6)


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


def session_start_text(settings: Values, boot: str, blocks: str) -> str:
    return paragraphs(
        guidance(settings),
        boot and paragraphs(settings[BOOT_PREAMBLE], boot),
        blocks and paragraphs(settings[STARTUP_RECALL_PREAMBLE], blocks),
    )


def prompt_text(settings: Values, block: str) -> str:
    return block and paragraphs(settings[PROMPT_RECALL_PREAMBLE], block)


def _prompt(event: Event, settings: Values, deadline: Deadline) -> Injection:
    query = Query(event.prompt, projects=event.project_names)
    answer = recall(query, Caller(event.runtime, event.session_id), settings, deadline)
    block = _block(answer, event, Phase.PROMPT)
    return Injection(prompt_text(settings, block), answer.query_id, answer.uris)


def _session_start(event: Event, settings: Values, deadline: Deadline) -> Injection:
    try:
        with deadline.over_queries():
            boot = boot_text(boot_for(event.runtime))
            start_conversation(event.session_id, event.project_names)
            repeated = event.runtime == "opencode" and had_startup_recall(event.session_id, OPENCODE_STARTUP_INTERVAL)
    except OutOfTime:
        return Injection(paragraphs(guidance(settings), render_block([timeout_notice(deadline.limit_ms)])))
    blocks, uris = ("", []) if repeated else _startup_recall(event, settings, deadline)
    return Injection(session_start_text(settings, boot, blocks), uris=uris)


def _startup_recall(event: Event, settings: Values, deadline: Deadline) -> tuple[str, list[str]]:
    names = {name.casefold(): name for name in (*event.project_names, event.runtime_id) if name}
    caller = Caller(event.runtime, event.session_id, Phase.STARTUP)
    blocks: list[str] = []
    uris: list[str] = []
    for name in names.values():
        answer = recall(Query(name, already_shown=frozenset(uris)), caller, settings, deadline)
        blocks.append(_block(answer, event, Phase.STARTUP))
        uris += answer.uris
        if answer.trace is None:  # out of time
            break
    return paragraphs(*blocks), uris


def _block(answer: Answer, event: Event, phase: Phase) -> str:
    if event.runtime == "opencode":
        return render_block(answer.lines, event.session_id, answer.query_id, phase)
    return render_block(
        answer.lines, event.session_id if phase == Phase.PROMPT else STARTUP_SESSION_ID, answer.query_id
    )
