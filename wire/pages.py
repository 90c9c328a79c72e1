"""What the console's pages and the admin share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest

from wire.errors import Refusal
from wire.text import with_newlines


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


class ReadOnlyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    show_full_result_count = False
    list_per_page = 50

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ServiceForm(forms.ModelForm):  # type: ignore[type-arg]
    """An admin form that writes through a service while it validates, so that a refusal is an error on the form.

    The admin wraps the whole request in a transaction.
    """

    request: HttpRequest

    def write(self) -> Any:
        """Call the service, and return the saved row."""
        raise NotImplementedError

    def _post_clean(self) -> None:
        if not self.errors:
            with refusals_on(self):
                self.instance = self.write()


class ServiceAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    def get_form(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        form: Any = super().get_form(request, *args, **options)  # a new class each time
        form.request = request
        return form

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """`ServiceForm.write` has done it."""

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.delete_queryset(request, self.model.objects.filter(pk=obj.pk))
