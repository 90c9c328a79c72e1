"""Every worker runs a scheduler, so that none of them is special. They take turns through Redis."""

import math
from typing import Any

from celery import Celery
from celery.beat import EmbeddedService, ScheduleEntry, Scheduler
from django.core.cache import cache


class SharedScheduler(Scheduler):  # type: ignore[misc]
    def apply_async(self, entry: ScheduleEntry, *args: Any, **options: Any) -> Any:
        """Only if no other scheduler has sent the job in this period. If Redis forgets that, the jobs' locks hold."""
        # In whole seconds, and over before this scheduler's own next turn.
        turn_s = math.ceil(entry.schedule.seconds) - 1
        if cache.add(f"scheduled:{entry.name}", True, max(turn_s, 1)):
            return super().apply_async(entry, *args, **options)
        return None


def scheduler(app: Celery) -> Any:
    """On a thread: `worker --beat` would fork a process that nobody restarts when it dies.

    It keeps no file, since each job works out for itself what is due. Embedded, it ignores `beat_scheduler`.
    """
    return EmbeddedService(app, thread=True, scheduler_cls=SharedScheduler)
