import os
from typing import Any

from celery import Celery
from celery.signals import worker_ready

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "loreproject.settings")

app = Celery("loreproject")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()


def scheduler() -> Any:
    """On a thread: `worker --beat` would fork a process that nobody restarts when it dies.

    It keeps no file, since each job works out for itself what is due. Embedded, it ignores `beat_scheduler`.
    """
    from celery.beat import EmbeddedService, Scheduler

    return EmbeddedService(app, thread=True, scheduler_cls=Scheduler)


@worker_ready.connect  # type: ignore[untyped-decorator]
def start_scheduler(**_: Any) -> None:
    scheduler().start()
