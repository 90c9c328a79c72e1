"""A section's form, made from its declarations."""

from typing import Any

from django import forms

from settings_app.declarations import SETTINGS, Section, Setting, Values
from web.forms import LongText


def field_for(setting: Setting[Any]) -> forms.Field:
    options: dict[str, Any] = {"label": setting.label, "help_text": setting.help}
    if setting.options:
        return forms.ChoiceField(choices=[(option, option) for option in setting.options], **options)
    if setting.secret:  # never sent back, not even with the form that it was just typed into
        return forms.CharField(required=False, widget=forms.PasswordInput({"autocomplete": "new-password"}), **options)
    if setting.rows:
        return LongText(rows=setting.rows, **options)
    if setting.type == "boolean":
        return forms.BooleanField(required=False, **options)
    if setting.type == "string":
        return forms.CharField(required=False, strip=False, **options)  # a prefix ends in a space
    number = forms.IntegerField if setting.type == "integer" else forms.FloatField
    return number(min_value=setting.min, max_value=setting.max, **options)  # type: ignore[arg-type]


class SectionForm(forms.Form):
    def __init__(self, section: Section, values: Values, data: Any = None) -> None:
        self.section, self.values = section, values
        self.can_be_tested = section.test is not None
        self.settings = [setting for setting in SETTINGS.values() if setting.section is section]
        super().__init__(
            data, initial={setting.key: values[setting] for setting in self.settings if not setting.secret}
        )
        self.fields.update({setting.key: field_for(setting) for setting in self.settings})
        for setting in self.settings:
            # So that only what was edited here is saved, whatever others have changed since the page was opened.
            self.fields[setting.key].show_hidden_initial = not setting.secret

    def rows(self) -> list[tuple[Setting[Any], forms.BoundField, bool]]:
        """Each setting with its field, and whether it has a value of its own."""
        return [(setting, self[setting.key], setting.key in self.values.stored) for setting in self.settings]

    def patch(self) -> dict[str, Any]:
        return {key: self.cleaned_data[key] for key in self.changed_data}
