from celery import shared_task

from analytics.retention import erase_old_prompts
from settings_app.services import current_settings


@shared_task  # type: ignore[untyped-decorator]
def erase_prompts() -> None:
    erase_old_prompts(current_settings())
