from typing import Any

from django.db.models import QuerySet

BATCH_ROWS = 1000


def delete_in_batches(rows: QuerySet[Any]) -> None:
    """Each is a transaction of its own, so that a year's backlog holds nobody up."""
    while keys := list(rows.values_list("pk", flat=True)[:BATCH_ROWS]):
        rows.filter(pk__in=keys).delete()
