"""Asking the model about one subject, and keeping what passes as a proposal."""

from collections.abc import Sequence

from access.acting import acting_as
from access.people import sole_person
from common.errors import Refusal
from memories.services import writing
from providers.endpoints import EndpointError
from providers.llm.client import Llm, NoteRefused, TemperatureRefused
from providers.llm.settings import MODEL, TIMEOUT_MS
from settings_app.declarations import Values
from settings_app.services import current_settings
from upkeep.dream.changes import revise
from upkeep.dream.effects import try_proposal
from upkeep.dream.flaws import Code, Flaw
from upkeep.dream.models import Proposal, Run, Settled
from upkeep.dream.prompt import Leave, question_about, read_answer
from upkeep.dream.review import mark_outdated
from upkeep.dream.subjects import Subject

State = Proposal.State


def propose(run: Run, subject: Subject, values: Values) -> None:
    """Makes one call. A failed one is recorded too, and then raised."""
    proposal = Proposal(
        run=run, person_id=subject.person, action=subject.action, finding_kind=subject.finding_kind, model=values[MODEL]
    )
    try:
        text = Llm(values).complete(*question_about(subject), values[TIMEOUT_MS] / 1000)
    except TemperatureRefused:
        raise
    except EndpointError as error:
        code = Code.NOT_TAKEN if isinstance(error, NoteRefused) else Code.NO_ANSWER
        _refuse(proposal, [Flaw(code, str(error), fatal=True)])
        _save(proposal, subject)
        raise
    _fill_in(proposal, subject, text)
    _save(proposal, subject)


def try_untried() -> None:
    """Apart from asking, so that a worker that dies in a trial does not pay for the answer twice."""
    while proposal := Proposal.everyones.pending().filter(effect__isnull=True).with_sources().first():
        row = Proposal.everyones.pending().filter(pk=proposal.pk)  # unless it was rejected or purged meanwhile
        try:
            with acting_as(proposal.person_id or sole_person()):
                row.update(effect=try_proposal(proposal, current_settings()).model_dump(mode="json"))
        except Refusal as refusal:
            mark_outdated()
            row.update(state=State.REFUSED, after=[], flaws=[Flaw(Code.BREAKS_RULE, str(refusal), fatal=True)])


def _fill_in(proposal: Proposal, subject: Subject, text: str) -> None:
    try:
        answer = read_answer(subject.action, text)
    except ValueError:
        _refuse(proposal, [Flaw(Code.UNREADABLE, fatal=True)])
        return
    if isinstance(answer, Leave) or (revised := revise(subject.nodes, answer)).changes_nothing:
        proposal.state, proposal.reason = State.LEFT, answer.reason
        return
    flaws = revised.flaws()
    if any(flaw.fatal for flaw in flaws):
        _refuse(proposal, flaws)
    else:
        proposal.state, proposal.reason = State.PENDING, answer.reason
        proposal.after, proposal.flaws = revised.stored, flaws


def _refuse(proposal: Proposal, flaws: Sequence[Flaw]) -> None:
    """The answer itself is not kept."""
    proposal.state, proposal.flaws = State.REFUSED, [flaw for flaw in flaws if flaw.fatal]


@writing()
def _save(proposal: Proposal, subject: Subject) -> None:
    if revisions := subject.revisions():  # else it was purged while the model wrote
        proposal.first, proposal.second = revisions[0], revisions[1] if len(revisions) > 1 else None
        proposal.fingerprint = subject.fingerprint
        proposal.save()
        if proposal.state == State.LEFT:
            Settled.objects.get_or_create({"person_id": proposal.first.person_id}, pk=proposal.fingerprint)
