"""Erasing everyone's prompts once they are past their time, and later the rows that held them."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from analytics import sums
from analytics.models import Client, Conversation, LoggedRecall, Opening, ProbableMiss, Recap, SentMap, TriedPrompt
from analytics.reports import start_of
from analytics.settings import KEEP_PROMPTS_DAYS, STORE_PROMPTS
from common.db.deleting import BATCH_ROWS, delete_in_batches
from settings_app.declarations import Values

RUN_GRACE = timedelta(minutes=10)  # a run on the Recall page needs its prompt, even with storing off
KEEP_MAPS = timedelta(days=7)
KEEP_ROWS_DAYS = 90  # findings read the last 30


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


def sum_old_rows(values: Values) -> None:
    """Whole days, and none whose prompts are still to be kept. Safe to run twice at once."""
    before = start_of(1 + max(KEEP_ROWS_DAYS, values[KEEP_PROMPTS_DAYS] if values[STORE_PROMPTS] else 0))
    Recap.everyones.filter(first_recall__created_at__lt=before).update(first_recall=None)
    for counted in (sums.LINES, sums.RECALLS, sums.OPENS, sums.HINTS):  # a recall can go only after its lines
        while counted.fold(before, BATCH_ROWS):
            pass
    delete_in_batches(ProbableMiss.everyones.filter(created_at__lt=before))
    # One that is still in use says what its agent may see.
    recalls = LoggedRecall.everyones.filter(person=OuterRef("person"), session_id=OuterRef("session_id"))
    opens = Opening.everyones.filter(
        person=OuterRef("person"), session_id=OuterRef("session_id"), created_at__gte=before
    )
    delete_in_batches(Conversation.everyones.filter(~Exists(recalls), ~Exists(opens), started_at__lt=before))
