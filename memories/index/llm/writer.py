"""The optional job that has an LLM write views. The plain views serve until then, and whenever it fails."""

import logging
import time
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from common.clock import AT_ONCE
from common.db.locks import Lock, lock_until_commit, try_lock
from common.errors import ConnectionTestFailed, Invalid
from memories.boot import BOOT_URIS
from memories.index.llm.budget import OverBudget, is_paused, llm_day, spend_call
from memories.index.llm.consent import MAY_BE_SENT, ask_again, may_be_sent
from memories.index.llm.prompt import Written, instructions, message_about, read_answer, sections_of
from memories.index.models import LlmDay, WrittenViews
from memories.index.updates import index_nodes
from memories.index.views import source_digest
from memories.models import Node
from providers.endpoints import EndpointError, without_reply
from providers.llm.client import Llm, NoteRefused, NoteTooLong, ReplyCutShort, TemperatureRefused
from providers.llm.settings import CALLS_PER_DAY, MODEL, TIMEOUT_MS, VIEW_LLM, is_configured
from providers.troubles import Trouble
from settings_app.declarations import Values
from settings_app.services import current_settings

logger = logging.getLogger(__name__)

INSTRUCTIONS = instructions(("English", "Simplified Chinese"), gists=True)
REDO_FAILED = timedelta(days=1)
MAX_PAUSE_MINUTES = 60
TEST_TIMEOUT_S = 30
MIN_HALVED_CHARS = 500
SAMPLE = "The database is backed up every night at two."


class Withheld(Exception):
    """The memory may no longer be sent."""


@dataclass(frozen=True)
class LlmStatus:
    waiting: int
    failed: int
    calls_today: int
    calls_allowed: int
    error: str | None


@dataclass(frozen=True)
class LlmOffer:
    model: str
    calls_left: int


def write_due_views() -> None:
    values = current_settings()
    if not is_configured(values) or is_paused():
        return
    with try_lock(Lock.VIEW_LLM) as alone:
        llm = Llm(values)
        # Stops when any setting changes, so that nothing more goes to an endpoint that the owner has just removed.
        while alone and current_settings().stored == values.stored and (node := _due().order_by("-updated_at").first()):
            try:
                _write_for(node, llm, values)
            except OverBudget:
                return
            except (TemperatureRefused, Withheld):
                continue
            except EndpointError as error:
                _pause(error, is_personal=node.person_id is not None)
                return


def llm_status(values: Values) -> LlmStatus | None:
    if not is_configured(values):
        return None
    today = LlmDay.objects.filter(date=timezone.now().date()).first() or LlmDay()
    failed = WrittenViews.objects.exclude(error="")
    error = today.error or failed.filter(node__in=Node.objects.all()).values_list("error", flat=True).first()
    return LlmStatus(_due().count(), failed.count(), today.calls, values[CALLS_PER_DAY], error)


def llm_offer() -> LlmOffer:
    """What `lore enrich` may use of it today. Refuses if that is nothing."""
    values = current_settings()
    if not is_configured(values):
        raise Invalid(Trouble.NO_LLM.told())
    if (left := values[CALLS_PER_DAY] - llm_day().get().calls) <= 0:
        raise _out_of_calls()
    return LlmOffer(values[MODEL], left)


def ask_now(instructions: str, message: str) -> str:
    """For a user who waits. The answer is blank if it refuses only this text."""
    llm_offer()
    values = current_settings()

    def ask() -> str:
        llm = Llm(values)
        try:
            return _call(message, llm, values, instructions)
        except NoteRefused as refusal:
            _raise_if_it_refuses_all(refusal, llm, values)
            return ""

    try:
        try:
            return ask()
        except TemperatureRefused:
            return ask()
    except OverBudget:
        raise _out_of_calls() from None
    except EndpointError as error:
        raise ConnectionTestFailed(str(error)) from error


def _out_of_calls() -> Invalid:
    return Invalid("The view LLM has no calls left today. Go on tomorrow, or raise `view_llm.max_calls_per_day`.")


def _due() -> QuerySet[Node]:
    nodes = Node.everyones.written()  # a repository's docs go to a model only through `lore enrich`
    now = timezone.now()
    too_far = Q(written_views__redo_at__gt=now + REDO_FAILED)  # the clock was set back
    nodes = nodes.filter(MAY_BE_SENT, Q(written_views=None) | Q(written_views__redo_at__lte=now) | too_far)
    nodes = nodes.filter(likely_prompts=[])  # the writer's own come first, and cost nothing
    return nodes.exclude(pk__in=Node.everyones.at(BOOT_URIS).values("pk"))  # recall never shows them


def _write_for(node: Node, llm: Llm, values: Values) -> None:
    try:
        sections = [written for section in sections_of(node.content) for written in _ask(node, section, llm, values)]
    except ValueError:
        _save(node, error=Trouble.NOT_AS_ASKED.told(), redo_at=timezone.now() + REDO_FAILED)
    except NoteRefused as error:
        _raise_if_it_refuses_all(error, llm, values)
        _save(node, error=str(error), redo_at=timezone.now() + REDO_FAILED)
    else:
        gists = [gist for written in sections for gist in written.gists]
        questions = [question for written in sections for question in written.questions]
        _save(node, gists=gists, questions=questions, error="", redo_at=None)
    llm_day().update(error="", failures=0)


def _raise_if_it_refuses_all(refusal: NoteRefused, llm: Llm, values: Values) -> None:
    """That is no fault of the memory."""
    if not isinstance(refusal, NoteTooLong | ReplyCutShort):
        _call(_sample(), llm, values)


def _ask(node: Node, section: str, llm: Llm, values: Values) -> list[Written]:
    if not may_be_sent(node):
        raise Withheld
    try:
        return [read_answer(_call(message_about(node, section), llm, values))]
    except NoteTooLong:
        if len(section) < MIN_HALVED_CHARS:
            raise
        half = len(section) // 2
        return _ask(node, section[:half], llm, values) + _ask(node, section[half:], llm, values)


def _call(message: str, llm: Llm, values: Values, instructions: str = INSTRUCTIONS) -> str:
    spend_call(values[CALLS_PER_DAY])
    return llm.complete(instructions, message, values[TIMEOUT_MS] / 1000)


def _sample() -> str:
    return message_about(Node(path="backups"), SAMPLE)


@transaction.atomic
def _save(read: Node, **fields: object) -> None:
    lock_until_commit(Lock.LIBRARY)
    node = Node.everyones.select_for_update().filter(pk=read.pk).first()
    if node and source_digest(node) == source_digest(read):  # else it was edited while the model wrote
        WrittenViews.objects.update_or_create(node=node, defaults={"source": source_digest(node), **fields})
        index_nodes([node])


def _pause(error: EndpointError, *, is_personal: bool) -> None:
    """For longer each time, so that an outage does not use up the day's calls."""
    told = without_reply(str(error)) if is_personal else str(error)  # everyone sees it, and it may repeat the text
    logger.warning("The view LLM failed: %s", told)
    failures = llm_day().get().failures
    pause = timedelta(minutes=min(2**failures / 4, MAX_PAUSE_MINUTES))
    if error.status == 429:
        pause = max(pause, timedelta(seconds=error.retry_after_s))
    now = timezone.now()
    llm_day().update(error=told, failures=min(failures + 1, 10), paused_at=now, paused_until=now + pause)


def try_again(values: Values) -> None:
    LlmDay.objects.update(error="", failures=0, paused_until=None)
    WrittenViews.objects.exclude(error="").update(redo_at=AT_ONCE)


def try_llm(values: Values) -> tuple[str, str]:
    if not is_configured(values):
        raise ConnectionTestFailed(Trouble.NO_LLM.told())
    llm, sample, started = Llm(values), _sample(), time.perf_counter()
    try:
        try:
            answer = llm.complete(INSTRUCTIONS, sample, TEST_TIMEOUT_S)
        except TemperatureRefused:
            answer = llm.complete(INSTRUCTIONS, sample, TEST_TIMEOUT_S)
        read_answer(answer)
    except EndpointError as error:
        raise ConnectionTestFailed(str(error)) from error
    except ValueError as error:
        raise ConnectionTestFailed(Trouble.NOT_AS_ASKED.told()) from error
    seconds = f"{time.perf_counter() - started:.1f}"
    return values[MODEL], _("Wrote views for a sample memory in %(seconds)s s.") % {"seconds": seconds}


VIEW_LLM.on_change.append(try_again)
VIEW_LLM.on_switch.append(ask_again)
VIEW_LLM.test = try_llm
