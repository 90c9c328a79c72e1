"""How the last backup ended.

A failure is kept in a file, which an old schema or a restore's rollback cannot lose. In a team every outcome also goes
into the database, since the worker that fails is not on the machine that shows the console. The later of the two holds.
"""

import json
import time
from contextlib import suppress

from django.conf import settings
from django.db import DatabaseError, transaction

from access.models import SharedValue

Facts = dict[str, str]

SHARED_NAME = "last backup"


def note_outcome(failure: Facts | None) -> None:
    with suppress(OSError):
        if failure is None:
            settings.HOME.backup_failure_file.unlink(missing_ok=True)
        else:
            settings.HOME.backup_failure_file.write_text(json.dumps(failure))
    if settings.HOME.is_in_team:
        with suppress(DatabaseError), transaction.atomic():
            SharedValue.objects.update_or_create(
                name=SHARED_NAME, defaults={"value": json.dumps([time.time(), failure])}
            )


def last_failure() -> Facts | None:
    """Empty if not even the facts could be written."""
    outcomes = filter(None, [_outcome_here(), _outcome_in_team() if settings.HOME.is_in_team else None])
    return max(outcomes, key=lambda outcome: outcome[0], default=(0, None))[1]


def _outcome_here() -> tuple[float, Facts | None] | None:
    file = settings.HOME.backup_failure_file
    try:
        at, text = file.stat().st_mtime, file.read_bytes()
    except OSError:
        return None
    try:
        return at, json.loads(text)
    except ValueError:
        return at, {}


def _outcome_in_team() -> tuple[float, Facts | None] | None:
    with suppress(DatabaseError, SharedValue.DoesNotExist), transaction.atomic():
        at, failure = json.loads(SharedValue.objects.get(name=SHARED_NAME).value)
        return at, failure
    return None
