import os
import threading
from typing import Any

from celery import Celery
from celery.signals import task_prerun, worker_ready, worker_shutting_down
from django.db import close_old_connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "loreproject.settings")

STOP_TIMEOUT_S = 2

app = Celery("loreproject")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()


@task_prerun.connect  # type: ignore[untyped-decorator]
def check_connection(**_: Any) -> None:
    """As before a request: a thread keeps its connection, and must notice that the database was restarted."""
    close_old_connections()


@worker_ready.connect  # type: ignore[untyped-decorator]
def start_threads(**_: Any) -> None:
    from loreproject.stack.model_copies import keep_fetching_models
    from loreproject.stack.scheduler import scheduler

    scheduler(app).start()
    keep_fetching_models()


@worker_shutting_down.connect  # type: ignore[untyped-decorator]
def stop_soon(**_: Any) -> None:
    """Celery would wait for every job, even one that waits for an LLM. A job that is cut short loses nothing."""
    timer = threading.Timer(STOP_TIMEOUT_S, os._exit, [0])
    timer.daemon = True
    timer.start()
