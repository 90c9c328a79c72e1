"""The person on whose behalf the code runs.

Like the active language, it is set once for a request, a command or a step of a job. The default manager of every
model with personal rows reads it, so a query that forgets about people finds nothing of anyone else's.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.http import HttpRequest, HttpResponseBase

NOBODY = 0  # sees only what is shared
FIRST_PERSON = 1  # a server has this one from its start, before it has any account

_person: ContextVar[int] = ContextVar("person", default=NOBODY)
_by_token: ContextVar[bool] = ContextVar("by_token", default=False)


def acting_person() -> int:
    return _person.get()


def acting_by_token() -> bool:
    """Then it is a program of theirs that acts, rather than the person in the console or at the command line."""
    return _by_token.get()


def act_as(person: int, *, by_token: bool = False) -> None:
    """Until the end of the request, or of the command."""
    _person.set(person)
    _by_token.set(by_token)


@contextmanager
def acting_as(person: int) -> Iterator[None]:
    before, by_token = _person.set(person), _by_token.get()
    try:
        yield
    finally:
        _person.reset(before)
        _by_token.set(by_token)


class ActingMiddleware:
    """A request starts as nobody's, until its token or its session names a person. Its thread forgets them after."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        with acting_as(NOBODY):
            return self._get_response(request)
