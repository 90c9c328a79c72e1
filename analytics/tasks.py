from access.retention import drop_old_sign_ins
from analytics.retention import erase_old_prompts, sum_old_rows
from common.jobs import job
from settings_app.services import current_settings


@job()
def erase_prompts() -> None:
    values = current_settings()
    erase_old_prompts(values)
    sum_old_rows(values)
    drop_old_sign_ins()
