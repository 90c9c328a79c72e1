"""What the admin's pages share."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from common.errors import Proposed
from web.forms import WAITS_FOR_OWNER, refusals_on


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
            try:
                with refusals_on(self):
                    self.instance = self.write()
            except Proposed:  # which would roll back the admin's transaction, with the proposal in it
                self.add_error(None, WAITS_FOR_OWNER)


class ServiceAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    def get_form(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        form: Any = super().get_form(request, *args, **options)  # a new class each time
        form.request = request
        return form

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """`ServiceForm.write` has done it."""

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.delete_queryset(request, self.model.objects.filter(pk=obj.pk))
