from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from memories.index.indexer import tend_space
from memories.index.models import Space
from memories.index.postings import refresh_postings
from memories.index.spaces import follow_settings


def catch_up():
    """Do here what the worker's sweep does, as if every pause before a retry had passed."""
    follow_settings()
    Space.objects.update(retry_at=timezone.now())
    Space.objects.filter(state="retired").update(state_since=F("state_since") - timedelta(minutes=1))
    for space_id in Space.objects.order_by("pk").values_list("pk", flat=True):
        tend_space(space_id)
    refresh_postings()
