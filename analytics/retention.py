"""Erasing everyone's prompts once they are past their time."""

from datetime import timedelta

from django.utils import timezone

from analytics.models import Client, LoggedRecall, ProbableMiss, Recap, SentMap, TriedPrompt
from analytics.settings import KEEP_PROMPTS_DAYS, STORE_PROMPTS
from settings_app.declarations import Values

RUN_GRACE = timedelta(minutes=10)  # a run on the Recall page needs its prompt, even with storing off
KEEP_MAPS = timedelta(days=7)


def has_prompts_older_than(days: int) -> bool:
    older = LoggedRecall.everyones.filter(created_at__lt=timezone.now() - timedelta(days=days))
    return older.exclude(prompt="").exists()


def erase_old_prompts(values: Values) -> None:
    now = timezone.now()
    oldest = now - timedelta(days=values[KEEP_PROMPTS_DAYS])
    before = oldest if values[STORE_PROMPTS] else now
    expired = LoggedRecall.everyones.filter(created_at__lt=before)
    expired.exclude(prompt="").update(prompt="", block="")  # a block's cues are words of the prompt
    Client.everyones.filter(searched_at__lt=before).exclude(search="").update(search="")
    ProbableMiss.everyones.filter(created_at__lt=before).exclude(search="").update(search="")
    Recap.everyones.filter(ended_at__lt=before).delete()
    TriedPrompt.everyones.filter(tried_at__lt=min(before, now - RUN_GRACE)).delete()
    SentMap.everyones.filter(sent_at__lt=now - KEEP_MAPS).delete()
