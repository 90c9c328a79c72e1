import os
from typing import Any

from celery import Celery
from celery.signals import worker_ready

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "loreproject.settings")

app = Celery("loreproject")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()


@worker_ready.connect  # type: ignore[untyped-decorator]
def start_scheduler(**_: Any) -> None:
    """On a thread. `worker --beat` would fork a process that nobody restarts when it dies."""
    from celery.beat import EmbeddedService

    EmbeddedService(app, thread=True).start()
