"""Keeping the checks' results current. Each result names the state that gave it."""

import math
import time
from collections.abc import Iterator, Sequence

from django.db.models import Case, QuerySet, When
from django.utils import timezone

from access.acting import acting_as
from access.people import sole_person
from common.db.locks import Lock, try_lock
from common.digests import digest
from common.version import VERSION
from memories.index.models import Stale
from memories.index.postings import outdated_postings
from memories.index.space_embedding import AskVectors, remembering_prompts
from memories.index.spaces import serving_space
from memories.index.state import library_state
from memories.models import Node
from recall.checks.expectations import Expectation, Judgement, judgements
from recall.checks.models import SavedCheck
from recall.diagnosis import Cause
from recall.settings import RECALL
from settings_app.declarations import Values
from settings_app.services import current_settings

RUN_FOR_S = 30  # then the next run goes on, with the library as it is by then
MAX_REMEMBERED_ASKS = 5000  # more than all checks have

# Else every write would send every check's prompt to the embedder again, and an endpoint may charge for that.
_ask_vectors: AskVectors = {}


def recall_state(settings: Values) -> str:
    """A digest of all that recall depends on, or "" while the index is behind or its embedder in trouble."""
    space = serving_space()
    if not space or space.trouble or outdated_postings().exists():
        return ""
    if Stale.objects.filter(space=space, error="").exists():  # one that the embedder refuses may wait for ever
        return ""
    return digest(VERSION, space.uuid, library_state(space), RECALL.values_in(settings), sole_person())


def outdated_checks(state: str, *, everyones: bool = False) -> QuerySet[SavedCheck]:
    """Those that have waited longest come first."""
    among = SavedCheck.everyones if everyones else SavedCheck.objects
    judged_at = Case(When(judged_at__lte=timezone.now(), then="judged_at"))  # none, if the clock was set back since
    checks = among.order_by(judged_at.asc(nulls_first=True), "pk")
    return checks.exclude(judged_on=state) if state else checks


def rerun_if_due() -> int:
    """Returns how many checks it ran."""
    if not SavedCheck.everyones.exists():
        return 0
    with try_lock(Lock.CHECKS) as alone:
        settings = current_settings()
        if not alone or not (state := recall_state(settings)):
            return 0
        if len(_ask_vectors) > MAX_REMEMBERED_ASKS:
            _ask_vectors.clear()
        with remembering_prompts(_ask_vectors):
            return len(rerun(list(outdated_checks(state, everyones=True)), settings, state, RUN_FOR_S))


def rerun_now(checks: Sequence[SavedCheck]) -> None:
    """For the few that a page is about to show."""
    settings = current_settings()
    rerun(checks, settings, recall_state(settings))


def rerun(checks: Sequence[SavedCheck], settings: Values, state: str, limit_s: float = math.inf) -> list[SavedCheck]:
    """Returns those that it got to. While recall is degraded, a check keeps its last result."""
    done = []
    for check, judgement in judge_checks(checks, settings, limit_s):
        # Not if it has been turned round meanwhile.
        row = SavedCheck.everyones.filter(pk=check.pk, should=check.should, node_uuid=check.node_uuid)
        if judgement.cause == Cause.DEGRADED:
            row.update(judged_at=timezone.now())  # to the back of the queue: the embedder may fail on this prompt only
            break
        fields = {
            "result": judgement.result.value,
            "cause": judgement.cause.value,
            "score": judgement.score,
            "judged_at": timezone.now(),
            "judged_on": state,
        }
        row.update(**fields)
        vars(check).update(fields)
        done.append(check)
    return done


def judge_checks(
    checks: Sequence[SavedCheck], settings: Values, limit_s: float
) -> Iterator[tuple[SavedCheck, Judgement]]:
    """Whoever asks, each is judged on the memories that all of its readers can see."""
    ends_at = time.monotonic() + limit_s
    for person, by_expectation in _by_person(checks).items():
        found = judgements(list(by_expectation), settings)
        while True:
            with acting_as(person):  # not across the `yield`, or the caller would act as them too
                judgement = next(found, None)
            if judgement is None:
                break
            yield from ((check, judgement) for check in by_expectation[judgement.expectation])
            if time.monotonic() > ends_at:
                return


def _by_person(checks: Sequence[SavedCheck]) -> dict[int, dict[Expectation, list[SavedCheck]]]:
    nodes = Node.everyones.filter(uuid__any=[check.node_uuid for check in checks])
    people, for_shared = dict(nodes.values_list("uuid", "person")), sole_person()
    groups: dict[int, dict[Expectation, list[SavedCheck]]] = {}
    for check in checks:
        person = check.person_id or people.get(check.node_uuid) or for_shared
        groups.setdefault(person, {}).setdefault(Expectation.of(check), []).append(check)
    return groups
