from backups.services import back_up_if_due, backup_status
from common.jobs import Cue, job

RETRY_S = 60


@job({Cue.LIBRARY: 60, Cue.SETTINGS: 1})
def back_up_daily() -> float | None:
    back_up_if_due()
    status = backup_status()
    return RETRY_S if status.enabled and status.error else None
