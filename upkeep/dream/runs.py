"""The worker's job. An unfinished run in PostgreSQL is the queue, so a restart goes on where it stopped."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from access.acting import acting_as
from access.people import require_owner, sole_person
from common.db.locks import Lock, try_lock
from common.errors import Conflict
from common.jobs import Cue, announce
from memories.index.llm.budget import OverBudget, is_paused, spend_call
from providers.endpoints import EndpointError
from providers.llm.client import NoteRefused, TemperatureRefused
from providers.llm.settings import CALLS_PER_DAY, MODEL, is_configured
from settings_app.services import current_settings
from upkeep.dream.models import Proposal, Run
from upkeep.dream.proposing import propose, try_untried
from upkeep.dream.review import mark_outdated
from upkeep.dream.settings import CALLS_PER_RUN, ENABLED
from upkeep.dream.subjects import gave_up_on_any, next_subject
from upkeep.dream.successions import follow_successions
from upkeep.findings.models import Finding
from upkeep.findings.services import current_findings

logger = logging.getLogger(__name__)

MAX_PENDING = 20  # for each audience, so that one who never looks costs no more, and holds up nobody else
MAX_STARTS = 3
KEEP_RUNS = timedelta(days=30)


def request_run() -> None:
    """Returns at once. If one is under way, that is the one."""
    require_owner()  # it spends the server's budget
    if not is_configured(current_settings()):
        raise Conflict(_("Dream needs the view LLM. Set `view_llm.base_url` and `view_llm.model` first."))
    Run.objects.bulk_create([Run()], ignore_conflicts=True)
    announce(Cue.DREAM_WANTED)


def unfinished_run() -> Run | None:
    return Run.objects.filter(ending="").first()


def dream_if_due() -> None:
    """Safe to run twice at once."""
    follow_successions()  # a trial goes by the checks
    with try_lock(Lock.DREAM) as alone:
        if not alone:
            return
        mark_outdated()
        old = Run.objects.filter(created_at__lt=timezone.now() - KEEP_RUNS)
        old.exclude(proposals__state=Proposal.State.PENDING).delete()
        values, today = current_settings(), timezone.now().date()
        # As the day in UTC begins, before written views have used up its calls.
        if values[ENABLED] and is_configured(values) and not is_paused():
            Run.objects.bulk_create([Run(day=today)], ignore_conflicts=True)
        if run := unfinished_run():
            _finish(run)
        try_untried()


def _finish(run: Run) -> None:
    row = Run.objects.filter(pk=run.pk)
    row.update(starts=F("starts") + 1)
    if run.starts >= MAX_STARTS:
        row.update(ending=Run.Ending.CRASHED)
        return
    try:
        row.update(ending=_work_through(run, list(current_findings())))
    except OverBudget:
        row.update(ending=Run.Ending.OVER_BUDGET)
    except EndpointError as error:
        logger.warning("Dream's model failed: %s", error)
        row.update(ending=Run.Ending.MODEL_FAILED)


def _work_through(run: Run, findings: Sequence[Finding]) -> Run.Ending:
    while True:
        try_untried()
        values = current_settings()  # each time, so that nothing more goes to an endpoint that was just removed
        if not is_configured(values) or (run.day and not values[ENABLED]):
            return Run.Ending.TURNED_OFF
        for_shared, model = sole_person(), values[MODEL]
        waiting = Counter(
            person or for_shared for person in Proposal.everyones.pending().values_list("person", flat=True)
        )
        with_room = [finding for finding in findings if waiting[finding.person_id or for_shared] < MAX_PENDING]
        shared = [finding for finding in findings if finding.person_id in (None, for_shared)]  # all read the ending
        subject = next_subject(run, with_room, model)
        if not subject and waiting[for_shared] >= MAX_PENDING:
            subject = next_subject(run, shared, model)
        if not subject:
            return Run.Ending.GAVE_UP if gave_up_on_any(shared, model) else Run.Ending.DONE
        if run.calls >= values[CALLS_PER_RUN]:
            return Run.Ending.CAPPED
        if waiting[subject.person or for_shared] >= MAX_PENDING:
            return Run.Ending.BACKLOG
        spend_call(values[CALLS_PER_DAY])
        run.calls += 1
        run.save(update_fields=["calls"])  # before the call, so that the cap holds across a kill
        # Neither refusal says anything against the next call.
        with acting_as(subject.person or for_shared), suppress(TemperatureRefused, NoteRefused):
            propose(run, subject, values)
