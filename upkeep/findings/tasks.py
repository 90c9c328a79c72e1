from celery import shared_task

from upkeep.findings.freshness import survey_if_due


@shared_task  # type: ignore[untyped-decorator]
def survey_library() -> None:
    survey_if_due()
