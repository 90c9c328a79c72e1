from analytics.retention import erase_old_prompts
from common.jobs import job
from settings_app.services import current_settings


@job()
def erase_prompts() -> None:
    erase_old_prompts(current_settings())
