from celery import shared_task

from backups.services import back_up_if_due


@shared_task  # type: ignore[untyped-decorator]
def back_up_daily() -> None:
    back_up_if_due()
