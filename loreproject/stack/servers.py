"""Our own two processes: the web server, and the Celery worker."""

import json
import os
import sys
from contextlib import closing
from http.client import HTTPConnection, HTTPException

from loreproject.stack.address import Address
from loreproject.stack.home import Home
from loreproject.stack.supervisor import Service

ENVIRONMENT = {
    "DJANGO_SETTINGS_MODULE": "loreproject.settings",
    # A recall's matrices are tiny, and waking a pool of threads costs more than multiplying them.
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "2",
}


def preparation() -> Service:
    return Service("Preparing the database", [sys.executable, "-m", "loreproject", "prepare"], environment=ENVIRONMENT)


def web(address: Address) -> Service:
    return Service(
        "web",
        [sys.executable, "-m", "loreproject.serving", address.host, str(address.port)],
        is_ready=lambda: answers(address),
        in_own_session=False,
        environment=ENVIRONMENT,
    )


def worker() -> Service:
    celery = [sys.executable, "-m", "celery", "--app=loreproject.celery", "--quiet", "worker"]
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    return Service(
        "worker",
        ["nice", *celery, "--pool=threads", *alone],  # indexing yields the processor to recall
        in_own_session=False,
        # It accepts only JSON, so root may run it. Django's checks would import every page.
        environment=ENVIRONMENT | {"C_FORCE_ROOT": "1", "CELERY_SKIP_CHECKS": "1"},
    )


def ways_in(url: str, invitation_key: str | None, token_place: str) -> str:
    """What a web server tells its owner when it starts."""
    first_link = f"{url}/setup/account?key={invitation_key}  (creates your account; works once)"
    return f"  Console: {first_link if invitation_key else f'{url}/recall'}\n  Token:   {token_place}"


def token_place(home: Home) -> str:
    return "the value of API_TOKEN" if os.environ.get("API_TOKEN", "").strip() else f"in {home.token_file}"


def health_at(address: Address) -> dict[str, str]:
    """Empty unless a server answers there, and has its database."""
    try:
        with closing(HTTPConnection(address.local.host, address.port, timeout=5)) as connection:
            connection.request("GET", "/api/health")
            reply = connection.getresponse()
            return dict(json.load(reply)) if reply.status == 200 else {}
    except (OSError, HTTPException, ValueError, TypeError):
        return {}


def answers(address: Address) -> bool:
    return bool(health_at(address))
