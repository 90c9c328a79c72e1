from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from common.errors import Conflict, Refusal
from common.text import clip
from settings_app.declarations import SECTIONS, SETTINGS, setting_for
from settings_app.models import StoredSetting
from settings_app.services import change_settings, current_settings, patched_settings
from web.admin import ServiceAdmin, ServiceForm
from web.forms import LongText


class StoredSettingForm(ServiceForm):
    key = forms.ChoiceField(label=_("Key"), choices=lambda: [(key, key) for key in SETTINGS])
    text = LongText(
        label=_("Value"),
        help_text=_("A secret is never shown, and must be typed again."),
        widget=forms.Textarea({"rows": 4, "data-secret": True}),
    )

    confirmed = forms.BooleanField(
        label=_("Change the model"), required=False, help_text=_("Tick this to confirm a change of embedding model.")
    )

    seal = forms.CharField(required=False, widget=forms.HiddenInput)  # of the change that the last warning named

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        setting = SETTINGS.get(self.instance.key)
        if field_name == "text" and setting and not setting.secret:
            return setting.as_text(self.instance.value)
        return super().get_initial_for_field(field, field_name)

    def write(self) -> StoredSetting:
        key = self.cleaned_data["key"]
        setting, values = setting_for(key), current_settings()
        patch = {key: setting.from_text(self.cleaned_data["text"])}
        wanted = patched_settings(values, patch, ())
        seal = setting.section.seal(wanted)
        is_confirmed = self.cleaned_data["confirmed"] and self.cleaned_data["seal"] in ("", seal)
        if not is_confirmed and (warning := setting.section.warn(values, wanted)):
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["seal"], self.data["confirmed"] = seal, ""
            raise Conflict(warning)
        change_settings(patch)
        return StoredSetting.objects.get(key=key)


@admin.register(StoredSetting)
class StoredSettingAdmin(ServiceAdmin):
    """Deleting a row restores the default."""

    form = StoredSettingForm
    fields = ("key", "text", "confirmed", "seal")
    list_display = ("key", "shown_value", "updated_at")
    ordering = ("key",)

    @admin.display(description=_("Value"))
    def shown_value(self, row: StoredSetting) -> str:
        return clip(SETTINGS[row.key].as_text(row.value), 80) if row.key in SETTINGS else ""

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        listed, counts, permissions, _protected = super().get_deleted_objects(objs, request)
        values = current_settings()
        try:
            wanted = patched_settings(values, {}, [row.key for row in objs])
        except Refusal as refusal:
            return listed, counts, permissions, [str(refusal)]
        warnings = filter(None, (section.warn(values, wanted) for section in SECTIONS.values()))
        return [*listed, *warnings], counts, permissions, []

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[StoredSetting]) -> None:
        change_settings({}, [row.key for row in queryset])
