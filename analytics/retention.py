"""Erasing prompts that are past their time."""

from datetime import timedelta

from django.utils import timezone

from analytics.models import LoggedRecall, TriedPrompt
from analytics.settings import KEEP_PROMPTS_DAYS, STORE_PROMPTS
from settings_app.declarations import Values


def erase_old_prompts(values: Values) -> None:
    now = timezone.now()
    oldest = now - timedelta(days=values[KEEP_PROMPTS_DAYS])
    expired = LoggedRecall.objects.filter(created_at__lt=oldest if values[STORE_PROMPTS] else now)
    expired.exclude(prompt="").update(prompt="", block="")  # a block's cues are words of the prompt
    TriedPrompt.objects.filter(tried_at__lt=oldest).delete()
