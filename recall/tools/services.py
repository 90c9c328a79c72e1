"""A recall on a tool call. It needs no embedding, and is logged only if it shows something."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from django.db import transaction

from analytics.conversations import context_of
from analytics.log import Entry, log_recall
from analytics.models import Outcome, Phase
from analytics.settings import STORE_PROMPTS
from analytics.tool_calls import count_tool_call, offered_in, take_turns_in
from common.tool_calls import ToolCall
from memories.index.retrieval import Scope
from memories.visibility import Visibility
from recall.block import Line, render_block
from recall.pipeline.deadline import Deadline, OutOfTime
from recall.pipeline.selection import Verdict
from recall.services import LOG_GRACE_MS, RANKING_LOGGED, Caller
from recall.settings import MIN_DISPLAY_SCORE
from recall.tools.calls import as_text, cleaned
from recall.tools.failures import by_quote, by_words
from recall.tools.leads import Lead, own_scopes
from recall.tools.mentions import by_command, by_name, by_paths
from recall.tools.selection import select
from settings_app.declarations import Values


@dataclass(frozen=True)
class CallAnswer:
    leads: Sequence[Lead] = ()
    query_id: UUID = field(default_factory=uuid4)

    @property
    def shown(self) -> list[Lead]:
        return [lead for lead in self.leads if lead.verdict == Verdict.SHOWN]

    @property
    def lines(self) -> list[Line]:
        return [Line(lead.uri, lead.score, lead.cues, lead.node.source) for lead in self.shown]


def recall_on_call(
    call: ToolCall, asked: Visibility, caller: Caller, settings: Values, deadline: Deadline
) -> CallAnswer:
    """Out of time it is silent, since a notice on each of a hundred calls would be worse."""
    call, answer = cleaned(call), CallAnswer()
    with suppress(OutOfTime), deadline.over_queries():
        visibility = context_of(caller.session_id).applied_to(asked)
        leads = leads_for(call, visibility)
        if any(lead.score >= settings[MIN_DISPLAY_SCORE] for lead in leads):
            with transaction.atomic():
                take_turns_in(caller.session_id)
                found = CallAnswer(_selected(leads, call, caller.session_id, settings))
                if found.shown:
                    _log(found, call, visibility, caller, settings, deadline.elapsed_ms)
                    answer = found
    deadline.allow_at_least(LOG_GRACE_MS)
    with suppress(OutOfTime), deadline.over_queries():
        count_tool_call(caller.client_type)
    return answer


def preview_call(call: ToolCall, visibility: Visibility, session_id: str, settings: Values) -> CallAnswer:
    """What `recall_on_call` would answer. It leaves no trace."""
    call = cleaned(call)
    return CallAnswer(_selected(leads_for(call, visibility), call, session_id, settings))


def leads_for(call: ToolCall, visibility: Visibility) -> list[Lead]:
    scopes = own_scopes(visibility)
    leads = [lead for scope in scopes for by in (by_paths, by_name, by_command, by_words) for lead in by(call, scope)]
    quoting = list(by_quote(call, Scope(visibility, docs=False)))  # an error is the same in any project
    quoters = {lead.node for lead in quoting}
    return [*quoting, *(lead for lead in leads if lead.node not in quoters)]


def _selected(leads: list[Lead], call: ToolCall, session_id: str, settings: Values) -> list[Lead]:
    return select(leads, settings[MIN_DISPLAY_SCORE], offered_in(session_id), failed=call.failed)


def _log(
    answer: CallAnswer, call: ToolCall, visibility: Visibility, caller: Caller, settings: Values, duration_ms: float
) -> None:
    kind, text = as_text(call)
    entry = Entry(
        query_id=answer.query_id,
        actor=caller.actor,
        client_type=caller.client_type,
        session_id=caller.session_id,
        phase=Phase.TOOL,
        call_kind=kind.value,
        ranking=[(lead.uri, lead.score, lead.verdict) for lead in answer.leads[:RANKING_LOGGED]],
        shown=[(lead.node.uuid, lead.uri, lead.score) for lead in answer.shown],
        projects=visibility.projects,
        only_projects=visibility.only_own,
        outcome=Outcome.SHOWN,
        duration_ms=duration_ms,
    )
    if settings[STORE_PROMPTS]:
        entry.prompt, entry.block = text, render_block(answer.lines, caller.session_id, answer.query_id)
    log_recall(entry)
