"""What a restore does to the settings, worked out before anything is written."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from analytics.retention import has_prompts_older_than
from analytics.settings import KEEP_PROMPTS_DAYS, STORE_PROMPTS
from backups.format import SettingRow
from backups.settings import DIRECTORY
from common.errors import BadSettings
from common.text import clip
from settings_app.declarations import SETTINGS, Setting, Values, setting_for
from settings_app.services import change_settings, patched_settings

SHOWN_CHARS = 300


@dataclass(frozen=True)
class SettingChange:
    key: str
    before: Any
    after: Any

    @property
    def text(self) -> str:
        before, after = (_shown(SETTINGS[self.key], value) for value in (self.before, self.after))
        text = _("`%(key)s` changes from `%(before)s` to `%(after)s`.")
        text %= {"key": self.key, "before": before, "after": after}
        if self.key == STORE_PROMPTS.key:
            return text + " " + _("That erases the stored prompts, which no backup holds.")
        return text


@dataclass(frozen=True)
class SettingPlan:
    present: Values
    patch: Mapping[str, Any]
    reset: Iterable[str] = ()
    notes: list[str] = field(default_factory=list)  # on the file's values that are not taken

    @property
    def changes(self) -> list[SettingChange]:
        before, after = self.present, patched_settings(self.present, self.patch, self.reset)
        differing = (setting for setting in SETTINGS.values() if before[setting] != after[setting])
        return [SettingChange(setting.key, before[setting], after[setting]) for setting in differing]

    def carry_out(self) -> None:
        change_settings(self.patch, self.reset)


def plan_settings(rows: list[SettingRow], present: Values) -> SettingPlan:
    """A setting that the file lacks was at its default."""
    stored, patch, reset, notes = {}, {}, [], []
    for row in rows:
        try:
            stored[row.key] = setting_for(row.key).validated(row.value)
        except BadSettings as refusal:
            notes.append(_("A setting was skipped. %s") % refusal)
    skipped, theirs = {row.key for row in rows} - stored.keys(), Values(stored)
    for key, setting in SETTINGS.items():
        value = theirs[setting]
        if setting.secret or key in skipped:
            continue
        if _is_local(setting) or not _is_safe(setting, value, present):
            if value != present[setting] and (key in stored or not _is_local(setting)):
                text = _(
                    "`%(key)s` stays as it is on this server. The backup has `%(value)s`; set that if you want it."
                )
                notes.append(text % {"key": key, "value": _shown(setting, value)})
        elif key in stored:
            patch[key] = value
        elif key in present.stored:
            reset.append(key)
    return SettingPlan(present, patch, reset, notes)


def _is_local(setting: Setting[Any]) -> bool:
    """A file never chooses where memories, keys or backups go, nor names a model that this machine may lack."""
    return setting is DIRECTORY or any(each.secret for each in SETTINGS.values() if each.section is setting.section)


def _is_safe(setting: Setting[Any], value: Any, present: Values) -> bool:
    if setting is KEEP_PROMPTS_DAYS and value < present[setting]:
        # More private, but a shorter retention too. So it is taken only where it overrules and erases nothing.
        return setting.key not in present.stored and not has_prompts_older_than(value)
    return setting.safer is None or bool(setting.safer(present[setting], value) == value)


def _shown(setting: Setting[Any], value: Any) -> str:
    return clip(" ".join(setting.as_text(value).replace("`", "'").split()), SHOWN_CHARS) or '""'
