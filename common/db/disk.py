"""What happens when the database's disk is full: reads go on, bookkeeping is dropped, and writes are refused."""

import errno
import logging
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import ParamSpec, TypeVar

import psycopg
from django.conf import settings
from django.db import OperationalError, connection, transaction
from django.utils.translation import gettext as _

from common.errors import DiskFull

logger = logging.getLogger(__name__)

# Only a failed write tells of the disk of a PostgreSQL elsewhere, and nothing tells that it has space again.
REMEMBERED_S = 30

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_full_until = 0.0


def disk_is_full() -> bool:
    return settings.HOME.is_full or time.monotonic() < _full_until


def is_lack_of_space(error: BaseException | None) -> bool:
    """Whether that is the error's cause. If so, health reports it for a while."""
    global _full_until
    if error is None:
        return False
    if settings.HOME.is_full and isinstance(error, OperationalError):  # perhaps PostgreSQL has stopped over it
        return True
    if not (
        isinstance(error.__cause__, psycopg.errors.DiskFull)
        or (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT))
    ):
        return False
    if time.monotonic() >= _full_until:
        logger.error("The disk is full: %s", error)
    _full_until = time.monotonic() + REMEMBERED_S
    return True


def disk_full() -> DiskFull:
    return DiskFull(
        _("The memory server's disk is full, so nothing can be saved. Free some space there, and try again.")
    )


def check_disk() -> None:
    if settings.HOME.is_full:
        raise disk_full()


def bookkeeping(write: Callable[Arguments, Result]) -> Callable[Arguments, Result | None]:
    """For a write that a read makes on the side, such as its log. On a full disk it does nothing, and returns None."""

    @wraps(write)
    def if_there_is_space(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result | None:
        if settings.HOME.is_full:
            return None
        try:
            with transaction.atomic() if connection.in_atomic_block else nullcontext():
                return write(*arguments, **named)
        except OperationalError as error:
            if not is_lack_of_space(error):
                raise
            return None

    return if_there_is_space
