"""The day's calls to the view LLM, which written views and Dream share."""

from django.db.models import F, QuerySet
from django.utils import timezone

from common.clock import seconds_left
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
    return pause_left_s() > 0


def pause_left_s() -> float:
    """After a failure of the endpoint."""
    paused = LlmDay.objects.filter(paused_until__gt=timezone.now()).values_list("paused_at", "paused_until")
    return max((seconds_left(until, until - since) for since, until in paused if since and until), default=0)
