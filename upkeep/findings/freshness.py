"""When a survey runs: in the worker at a pace that suits the library's size, or for a reader who is waiting."""

import time
from datetime import timedelta

from django.utils import timezone

from common.db.locks import Lock, try_lock
from common.jobs import Cue, announce
from memories.index.indexer import BATCH_NODES
from memories.index.models import Space, Stale
from memories.index.state import LibraryState, library_size
from upkeep.findings.apart import survey_apart
from upkeep.findings.models import Survey
from upkeep.findings.survey import SURVEY_ID, last_survey, survey_here, survey_state

# A survey of more than this is left to the worker, since in the web server it would slow every recall.
SMALL_LIBRARY, QUICK_S = 1000, 5
PAUSE_AFTER_WRITES = timedelta(minutes=1)
PAUSE_AFTER_PROMPTS = timedelta(minutes=15)
REST_FACTOR = 20  # unasked, surveys take no more than a twentieth of one core
POLL_S = 0.2


def survey_if_due() -> None:
    with try_lock(Lock.FINDINGS) as is_free:
        if not (is_free and _is_due(last := last_survey())):
            return
    if _is_light(last, library_size()):
        survey_here()
    else:
        survey_apart()


def catch_up(patience_s: float, *, in_worker: bool = False) -> bool:
    """Returns whether the findings are now those of the present library."""
    give_up_at = time.monotonic() + patience_s
    last, now = last_survey(), survey_state()
    here = in_worker or _is_light(last, now.memories)
    if _same_library(last, now) and (last.log == now.log or (not here and _age(last) < PAUSE_AFTER_PROMPTS)):
        return True
    if not here:
        Survey.objects.update_or_create(pk=SURVEY_ID, defaults={"wanted_at": timezone.now()})
        announce(Cue.SURVEY_WANTED)
    while not (here and survey_here()):
        latest = last_survey()
        if latest.started_at != last.started_at and (_same_library(latest, now) or not (here or latest.wanted_at)):
            break
        if time.monotonic() >= give_up_at:
            return False
        time.sleep(POLL_S)
    return True


def _is_light(last: Survey, memories: int) -> bool:
    return memories <= SMALL_LIBRARY and last.took_s <= QUICK_S


def _is_due(last: Survey) -> bool:
    if last.wanted_at:
        return True
    if _age(last) < max(PAUSE_AFTER_WRITES, timedelta(seconds=REST_FACTOR * last.took_s)):
        return False
    if _is_indexing():  # an import or a rebuild needs the processor, and would outdate the survey at once
        return False
    now = survey_state()
    return not _same_library(last, now) or (last.log != now.log and _age(last) >= PAUSE_AFTER_PROMPTS)


def _is_indexing() -> bool:
    waiting = Stale.objects.filter(error="", space__error="").exclude(space__state=Space.State.RETIRED)
    return waiting[BATCH_NODES:].exists()


def _same_library(one: Survey, two: Survey) -> bool:
    return all(getattr(one, name) == getattr(two, name) for name in ("basis", *LibraryState._fields))


def _age(survey: Survey) -> timedelta:
    """One that seems to lie ahead, since the clock was set back, counts as old."""
    now = timezone.now()
    return now - survey.started_at if survey.started_at and survey.started_at <= now else timedelta.max
