from celery import shared_task

from recall.checks.rerun import rerun_if_due


@shared_task  # type: ignore[untyped-decorator]
def rerun_checks() -> None:
    rerun_if_due()
