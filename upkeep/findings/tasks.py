from common.jobs import Cue, job
from upkeep.findings.freshness import survey_if_due
from upkeep.findings.survey import last_survey

UNASKED_S = 120  # every reader of findings asks for itself


@job({Cue.SURVEY_WANTED: 0, Cue.LIBRARY: UNASKED_S, Cue.VECTORS: UNASKED_S})
def survey_library() -> float | None:
    survey_if_due()
    return 1 if last_survey().wanted_at else None  # asked for during a survey
