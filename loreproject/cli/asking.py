"""What commands that need no Django share in talking to the user."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from client.hook.errors import HookError
from common.errors import Invalid


def can_ask() -> bool:
    """A program that captures the output often leaves its own terminal as the input, and would wait for ever."""
    return sys.stdin.isatty() and sys.stdout.isatty()


@contextmanager
def client_errors_as_refusals() -> Iterator[None]:
    try:
        yield
    except HookError as error:
        raise Invalid(str(error)) from error
    except OSError as error:
        raise Invalid(f"Cannot use {error.filename}: {error.strerror}.") from error
