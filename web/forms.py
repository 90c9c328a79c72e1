"""What the console's forms share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from common.errors import Refusal
from common.text import with_newlines

WAITS_FOR_OWNER = gettext_lazy(
    "This changes a rule for everyone, so it waits as a proposal until an owner approves it."
)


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


def refuse_stale_fields(form: forms.BaseForm) -> list[forms.BoundField]:
    """For fields with `show_hidden_initial`: refuse once each edited one that somebody else has changed meanwhile."""
    stale = [
        field
        for field in (form[name] for name in form.changed_data)
        if field.html_initial_name in form.data
        and all(
            field.field.has_changed(field.initial, sent) for sent in (form.data[field.html_initial_name], field.data)
        )
    ]
    for field in stale:
        stored = "" if field.initial is None else str(field.initial)
        text = _("This was changed meanwhile, so nothing was saved. Save again to replace it. It now reads: %s")
        form.add_error(field.name, text % stored)
        form.data = form.data.copy()  # type: ignore[attr-defined]
        form.data[field.html_initial_name] = stored
    return stale


class LongText(forms.CharField):
    """Browsers send every line ending as CRLF, which is no edit."""

    def __init__(self, *, rows: int = 4, **options: Any) -> None:
        usual: dict[str, Any] = {"strip": False, "required": False, "widget": forms.Textarea({"rows": rows})}
        super().__init__(**usual | options)

    def to_python(self, value: Any) -> str:
        return with_newlines(str(super().to_python(value)))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)
