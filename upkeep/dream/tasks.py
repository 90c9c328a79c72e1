from common.jobs import Cue, job
from upkeep.dream import successions
from upkeep.dream.runs import dream_if_due


@job({Cue.DREAM_WANTED: 0, Cue.SETTINGS: 0, Cue.LIBRARY: 30})
def dream() -> None:
    dream_if_due()


@job({Cue.LIBRARY: 5})
def follow_successions() -> None:
    """Apart from Dream, whose run may take minutes."""
    successions.follow_successions()
