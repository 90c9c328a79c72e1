"""What a change of the recall settings would do to the checks, before it is saved."""

from dataclasses import dataclass

from memories.index.space_embedding import remembering_prompts
from recall.checks.expectations import Judgement
from recall.checks.models import Result, SavedCheck
from recall.checks.rerun import judge_checks, outdated_checks, recall_state, rerun
from settings_app.declarations import Values

PASS_LIMIT_S = 10  # the owner waits for two passes: with the present settings, if that is due, and with the new ones


@dataclass(frozen=True)
class Forecast:
    broken: list[tuple[SavedCheck, Judgement]]
    mended: list[tuple[SavedCheck, Judgement]]
    untried: int  # for lack of time, or of vectors


@remembering_prompts()
def forecast(before: Values, after: Values) -> Forecast:
    state = recall_state(before)
    known = list(SavedCheck.objects.filter(judged_on=state).order_by("pk")) if state else []
    known += rerun(list(outdated_checks(state)), before, state, PASS_LIMIT_S)
    checks = [check for check in known if check.result != Result.UNJUDGED]
    tried = [(check, judgement) for check, judgement in judge_checks(checks, after, PASS_LIMIT_S) if judgement.judged]
    changed = [(check, judgement) for check, judgement in tried if judgement.result != check.result]
    return Forecast(
        broken=[(check, judgement) for check, judgement in changed if judgement.fails],
        mended=[(check, judgement) for check, judgement in changed if judgement.passes],
        untried=max(SavedCheck.objects.count() - len(tried), 0),
    )
