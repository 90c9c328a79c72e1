"""A recall for an agent: the pipeline under its deadline, in the light of the conversation, and logged."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from uuid import UUID, uuid4

from analytics.conversations import context_of, conversation_row, follow_project
from analytics.log import Entry, log_recall
from analytics.models import Outcome, Phase
from analytics.settings import STORE_PROMPTS
from common.db.sql import reading_ahead
from memories.index.edition import EDITION
from memories.index.shelves import docs_roots
from memories.index.spaces import SERVING_SPACE
from recall.block import MAX_CUES, Line, render_block, slow_embedder_notice, timeout_notice, truncation_notice
from recall.pipeline.cleaning import clean_prompt
from recall.pipeline.deadline import Deadline, OutOfTime
from recall.pipeline.query import Query
from recall.pipeline.run import Trace, run_pipeline
from recall.settings import MAX_QUERY_CHARS, TIMEOUT_MS
from settings_app.declarations import Values
from settings_app.services import STORED_SETTINGS, current_settings

logger = logging.getLogger(__name__)

RANKING_LOGGED = 5
LOG_GRACE_MS = 25  # for logging a recall that has used up its time
READ_AHEAD_MS = 250  # the real limit is among what is read. After this long, each is read by itself under that


@dataclass(frozen=True)
class Caller:
    actor: str
    client_type: str = ""
    session_id: str = ""
    phase: Phase = Phase.PROMPT
    is_host: bool = False  # so the project that it names is the conversation's from now on


@dataclass(frozen=True)
class Answer:
    lines: list[Line]  # notices first
    trace: Trace | None = None  # None if it ran out of time
    query_id: UUID | None = None

    @property
    def uris(self) -> list[str]:
        return [line.uri for line in self.lines if line.score is not None]


@contextmanager
def ready_to_recall(session_id: str, limit_ms: float | None = None) -> Iterator[tuple[Values, Deadline]]:
    """Reads at once what any recall would read one by one, and bounds the queries inside by the setting's limit."""
    reads = (STORED_SETTINGS, conversation_row(session_id), docs_roots(), SERVING_SPACE, EDITION)
    start = Deadline(READ_AHEAD_MS)
    with ExitStack() as ahead:
        with suppress(OutOfTime), start.over_queries():
            ahead.enter_context(reading_ahead(*reads))
        settings = current_settings()
        deadline = Deadline(limit_ms or settings[TIMEOUT_MS], start.elapsed_ms)
        with deadline.over_queries():
            yield settings, deadline


def recall(query: Query, caller: Caller, settings: Values, deadline: Deadline) -> Answer:
    query_id = uuid4()
    with deadline.over_queries():
        answer = _answer(query, caller, settings, deadline)
        deadline.allow_at_least(LOG_GRACE_MS)
        try:
            _log(query_id, answer, query, caller, settings, deadline.elapsed_ms)
        except OutOfTime:
            logger.warning("A recall was not logged, because the database was too slow.")
    return replace(answer, query_id=query_id) if answer.trace else answer


def preview(query: Query, session_id: str, settings: Values, deadline: Deadline) -> Answer:
    """What `recall` would answer. It leaves no trace, so nothing counts as Shown."""
    with deadline.over_queries():
        return _answer(query, Caller("", session_id=session_id), settings, deadline)


def _answer(query: Query, caller: Caller, settings: Values, deadline: Deadline) -> Answer:
    try:
        context = context_of(caller.session_id)
        if caller.is_host:
            context = follow_project(caller.session_id, context, query.visibility)
        query = replace(query, visibility=context.applied_to(query.visibility), opened=context.opened)
        trace = run_pipeline(query, settings, deadline)
    except OutOfTime:
        return Answer([timeout_notice(deadline.limit_ms)])
    lines = [Line(found.uri, found.score, found.cues[:MAX_CUES], found.hit.source) for found in trace.shown]
    if trace.embedder_was_slow and not lines:  # silence would claim that nothing is stored
        lines = [slow_embedder_notice()]
    return Answer([truncation_notice(len(trace.prompt)), *lines] if trace.truncated else lines, trace)


def _log(query_id: UUID, answer: Answer, query: Query, caller: Caller, settings: Values, duration_ms: float) -> None:
    trace = answer.trace
    ranking, shown = (trace.candidates[:RANKING_LOGGED], trace.shown) if trace else ([], [])
    entry = Entry(
        query_id=query_id,
        actor=caller.actor,
        client_type=caller.client_type,
        session_id=caller.session_id,
        phase=caller.phase,
        ranking=[(found.uri, found.score, found.verdict) for found in ranking],
        shown=[(found.hit.uuid, found.uri, found.score) for found in shown],
        projects=trace.projects if trace else [],
        only_projects=(trace or query).visibility.only_own,
        outcome=Outcome.SHOWN if shown else Outcome.SILENT if trace else Outcome.TIMED_OUT,
        degraded=trace.degraded if trace else "",
        duration_ms=duration_ms,
    )
    if settings[STORE_PROMPTS]:
        entry.prompt = trace.prompt if trace else clean_prompt(query.prompt, settings[MAX_QUERY_CHARS])[0]
        entry.block = render_block(answer.lines, caller.session_id, query_id if trace else None)
    log_recall(entry)
