from common.jobs import Cue, job
from recall.checks.rerun import rerun_if_due

UNASKED_S = 120  # each check costs a recall, and the Checks page asks for itself


@job({Cue.CHECKS_WANTED: 0} | dict.fromkeys([Cue.LIBRARY, Cue.VECTORS, Cue.SETTINGS], UNASKED_S))
def rerun_checks() -> float | None:
    return UNASKED_S if rerun_if_due() else None  # a run may end before its last check
