"""Our own two processes: the web server, and the Celery worker with its scheduler."""

import sys
from contextlib import closing
from http.client import HTTPConnection, HTTPException

from loreproject.stack.address import Address
from loreproject.stack.supervisor import Service

ENVIRONMENT = {
    "DJANGO_SETTINGS_MODULE": "loreproject.settings",
    # A recall's matrices are tiny, and waking a pool of threads costs more than multiplying them.
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "2",
}
WEB_THREADS = 16
WORKER_THREADS = 4


def preparation() -> Service:
    return Service("Preparing the database", [sys.executable, "-m", "loreproject", "prepare"], environment=ENVIRONMENT)


def web(address: Address) -> Service:
    options = [f"--bind={address}", f"--threads={WEB_THREADS}", "--keep-alive=30", "--graceful-timeout=3"]
    return Service(
        "web",
        [
            sys.executable,
            "-m",
            "gunicorn",
            *options,
            "--limit-request-line=8190",
            "--no-control-socket",
            "loreproject.wsgi",
        ],
        is_ready=lambda: answers(address),
        environment=ENVIRONMENT,
    )


def worker() -> Service:
    celery = [sys.executable, "-m", "celery", "--app=loreproject.celery", "--quiet", "worker"]
    options = ["--pool=threads", f"--concurrency={WORKER_THREADS}"]
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    return Service(
        "worker",
        ["nice", *celery, *options, *alone],  # indexing yields the processor to recall
        stop_timeout_s=2,  # a job that is cut short loses nothing
        environment=ENVIRONMENT | {"C_FORCE_ROOT": "1"},  # it accepts only JSON, so root needs no warning
    )


def answers(address: Address) -> bool:
    try:
        with closing(HTTPConnection(address.local.host, address.port, timeout=5)) as connection:
            connection.request("GET", "/api/health")
            return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
