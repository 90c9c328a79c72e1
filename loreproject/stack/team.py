"""`lore web` and `lore worker`: one service in the foreground, beside any number of others on the same stores."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import NoReturn

from loreproject.cli.bootstrap import set_up_django
from loreproject.stack.errors import StartError
from loreproject.stack.folders import prepare_home
from loreproject.stack.home import Home
from loreproject.stack.supervisor import Service

EXAMPLES = {"DATABASE_URL": "postgresql://USER:PASSWORD@HOST/DATABASE", "REDIS_URL": "redis://:PASSWORD@HOST/0"}
SCHEMES = {"DATABASE_URL": ("postgres://", "postgresql://"), "REDIS_URL": ("redis://", "rediss://", "unix://")}


def check_stores_are_named() -> None:
    faults = [
        f"{name} is {'not a URL of that kind' if os.environ.get(name) else 'not set'}. Set it to {example}"
        for name, example in EXAMPLES.items()
        if not os.environ.get(name, "").startswith(SCHEMES[name])
    ]
    if faults:
        raise StartError("\n".join([*faults, "To have PostgreSQL and Redis started for you, run `lore up` instead."]))


@contextmanager
def joining(home: Home) -> Iterator[None]:
    """Sets up Django, the database and the model for the body. All that is printed goes to stderr."""
    for number in (signal.SIGINT, signal.SIGTERM):  # a container's first process ignores them unless it handles them
        signal.signal(number, lambda *_: os._exit(0))  # PostgreSQL rolls back a migration that is cut short
    prepare_home(home)
    set_up_django()
    from access.shared import agreed_value
    from loreproject.cli.preparation import migrate_database, prepare_index

    with redirect_stdout(sys.stderr):
        migrate_database()
        home.backup_mark_file.write_text(agreed_value("backup mark", home.backup_mark()))
        prepare_index()
        yield


def become(service: Service, home: Home) -> NoReturn:
    """In place of this process, so that signals reach the service and what the preparation loaded is freed."""
    os.chdir("/")  # `python -m` would import from the working folder
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Celery prints a few lines rather than logging them
    os.execvpe(service.command[0], tuple(service.command), service.environment_in(home))
