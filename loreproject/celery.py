import os
import threading
from typing import Any

from celery import Celery, bootsteps
from celery.signals import task_postrun, task_prerun, worker_init, worker_ready, worker_shutting_down

from common.db.spare_connections import spare_connections
from loreproject.stack.presence import stay_present
from loreproject.stack.scheduler import Sweeper

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "loreproject.settings")

STOP_TIMEOUT_S = 0.5

app = Celery("loreproject")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()

sweeper = Sweeper()


class SweepOnConnect(bootsteps.StartStopStep):  # type: ignore[misc]
    """Celery starts it anew each time that it reaches Redis, which may have lost messages meanwhile."""

    requires = ("celery.worker.consumer.tasks:Tasks",)

    def start(self, consumer: Any) -> None:
        sweeper.sweep()


app.steps["consumer"].add(SweepOnConnect)


@worker_init.connect  # type: ignore[untyped-decorator]
def share_connections(**_: Any) -> None:
    task_prerun.connect(spare_connections.borrow)
    task_postrun.connect(spare_connections.give_back)


@task_postrun.connect  # type: ignore[untyped-decorator]
def tidy_up(**_: Any) -> None:
    from loreproject.tasks import release_memory_soon

    release_memory_soon()


@worker_ready.connect  # type: ignore[untyped-decorator]
def start_threads(**_: Any) -> None:
    from loreproject.stack.model_copies import keep_fetching_models

    stay_present(sweeper.sweep)
    keep_fetching_models()


@worker_shutting_down.connect  # type: ignore[untyped-decorator]
def stop_soon(**_: Any) -> None:
    """Celery would wait for every job, even one that waits for an LLM. A job that is cut short loses nothing."""
    timer = threading.Timer(STOP_TIMEOUT_S, os._exit, [0])
    timer.daemon = True
    timer.start()
