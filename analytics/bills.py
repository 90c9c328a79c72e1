"""How much text each client is sent, since its user pays for every token."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Q, Sum
from django.utils import timezone

from access.acting import acting_person
from analytics.models import SentText
from common.db.disk import bookkeeping
from common.db.sql import fetch

BYTES_PER_TOKEN = 4  # near enough for English, Chinese and JSON alike
DAYS = 30

# A prompt does this too, so its commit does not wait for the disk.
ADD = """
with added as (
    insert into analytics_senttext as sent (person_id, day, actor, client_type, occasion, bytes)
    values (%s, %s, %s, %s, %s, %s)
    on conflict (person_id, day, actor, client_type, occasion) do update set bytes = sent.bytes + excluded.bytes
)
select set_config('synchronous_commit', 'off', true)
"""


@dataclass(frozen=True)
class Bill:
    """In tokens, on an average day on which the client was sent anything."""

    actor: str
    client_type: str
    by_occasion: list[int]

    @property
    def total(self) -> int:
        return sum(self.by_occasion)


@bookkeeping
def note_sent(actor: str, client_type: str, occasion: SentText.Occasion, text: str) -> None:
    if text:
        fetch(ADD, [acting_person(), timezone.localdate(), actor, client_type, occasion.value, len(text.encode())])


def daily_bills() -> list[Bill]:
    """The largest first."""
    sums = {name: Sum("bytes", filter=Q(occasion=name), default=0) for name in SentText.Occasion.values}
    recent = SentText.objects.filter(day__gt=timezone.localdate() - timedelta(days=DAYS))
    rows = recent.values_list("actor", "client_type").annotate(days=Count("day", distinct=True), **sums)
    bills = [
        Bill(actor, client_type, [round(size / days / BYTES_PER_TOKEN) for size in sizes])
        for actor, client_type, days, *sizes in rows
    ]
    return sorted(bills, key=lambda bill: -bill.total)
