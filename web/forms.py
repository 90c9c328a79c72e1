"""What the console's forms share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest

from common.errors import Refusal
from common.text import with_newlines


def is_htmx(request: HttpRequest) -> bool:
    return bool(getattr(request, "htmx", False))


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """A service's refusal becomes an error on the form, which keeps what was typed."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(None, str(refusal))


@contextmanager
def refusals_as_messages(request: HttpRequest, kind: type[Refusal] = Refusal) -> Iterator[None]:
    """For a button that has no form of its own: a refusal is a warning on the page that comes next."""
    try:
        yield
    except kind as refusal:
        messages.warning(request, str(refusal))


class LongText(forms.CharField):
    """Browsers send every line ending as CRLF, which is no edit."""

    def __init__(self, *, rows: int = 4, **options: Any) -> None:
        usual: dict[str, Any] = {"strip": False, "required": False, "widget": forms.Textarea({"rows": rows})}
        super().__init__(**usual | options)

    def to_python(self, value: Any) -> str:
        return with_newlines(str(super().to_python(value)))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)
