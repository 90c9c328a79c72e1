"""The line that suggests saving something, at the moment when it was learnt."""

from contextlib import suppress

from agents.events import Event
from agents.lasting import states_something_lasting
from agents.settings import SAVE_HINTS
from analytics.hints import claim_hint
from analytics.models import SaveHint
from common.tool_calls import REPEATED_FAILURES
from memories.index.retrieval import Hit
from providers.embedders.base import DEFAULT_MODEL, LOCAL, Vectors
from recall.block import inert
from recall.pipeline.asks import Source
from recall.pipeline.deadline import Deadline, OutOfTime
from recall.pipeline.run import Trace
from recall.services import LOG_GRACE_MS
from settings_app.declarations import Values

OCCASIONS = {
    SaveHint.Reason.STATEMENT: "The user may have just stated something lasting.",
    SaveHint.Reason.FIX: "This command kept failing, and now passes. You may have found a trap and its fix.",
}
HINT = "<save_hint>{occasion} If it will matter in a later session, {action}. Carry on either way.</save_hint>"
SAVE = "save it with the lore tools"
UPDATE = "update {uri} if that is its topic, or else " + SAVE


def hint_for_prompt(event: Event, trace: Trace | None, settings: Values, deadline: Deadline) -> str:
    """A subagent's prompt was written by its parent, and so teaches nothing."""
    if not trace or event.parent_session_id or not _takes_hints(event, settings):
        return ""
    if states_something_lasting(trace.prompt, _default_models_vector(trace)):
        return _hint(event, SaveHint.Reason.STATEMENT, _closest(trace), deadline)
    return ""


def hint_for_tool_call(event: Event, settings: Values, deadline: Deadline) -> str:
    """For a call on which no memory spoke."""
    if _takes_hints(event, settings) and not event.tool.failed and event.tool.after_failures >= REPEATED_FAILURES:
        return _hint(event, SaveHint.Reason.FIX, None, deadline)
    return ""


def _takes_hints(event: Event, settings: Values) -> bool:
    return event.may_write and settings[SAVE_HINTS]


def _default_models_vector(trace: Trace) -> Vectors | None:
    if not trace.space or (trace.space.config.provider, trace.space.config.model) != (LOCAL, DEFAULT_MODEL):
        return None
    return next((meaning.vector for ask, meaning in trace.meanings.items() if ask.source == Source.WHOLE), None)


def _closest(trace: Trace) -> Hit | None:
    """Shown or not, since the agent may have it already. Only a sync can change a followed memory's text."""
    passing = (candidate.hit for candidate in trace.candidates if candidate.score >= trace.threshold)
    return next((hit for hit in passing if not hit.source), None)


def _hint(event: Event, reason: SaveHint.Reason, close: Hit | None, deadline: Deadline) -> str:
    deadline.allow_at_least(LOG_GRACE_MS)
    with suppress(OutOfTime), deadline.over_queries():
        if claim_hint(event.author, reason, close.uuid if close else None):
            action = UPDATE.format(uri=inert(str(close.uri))) if close else SAVE
            return HINT.format(occasion=OCCASIONS[reason], action=action)
    return ""
