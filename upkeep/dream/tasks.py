from celery import shared_task

from upkeep.dream.runs import dream_if_due


@shared_task  # type: ignore[untyped-decorator]
def dream() -> None:
    dream_if_due()
