"""The day's calls to the view LLM, which written views and Dream share."""

from django.db.models import F, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from memories.index.models import LlmDay


class OverBudget(Exception):
    pass


def llm_day() -> QuerySet[LlmDay]:
    """Today's row, for updating."""
    return LlmDay.objects.filter(pk=LlmDay.objects.get_or_create(date=timezone.now().date())[0].pk)


def spend_call(limit: int) -> None:
    if not llm_day().filter(calls__lt=limit).update(calls=F("calls") + 1):
        raise OverBudget


def is_paused() -> bool:
    """After a failure of the endpoint."""
    return LlmDay.objects.filter(paused_until__gt=Now()).exists()
