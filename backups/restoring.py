"""Putting a backup in the place of the library."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from backups.folder import BackupFile, BackupKind
from backups.format import Backup, SettingRow
from backups.from_lore.format import LoreBackup
from backups.from_lore.migration import migrate_from_lore
from backups.loading import all_or_nothing, replace_library
from backups.services import back_up
from backups.settings import DIRECTORY
from common.errors import BadSettings
from common.text import clip
from recall.checks.models import SavedCheck
from settings_app.declarations import SETTINGS, setting_for
from settings_app.services import change_settings, current_settings


@dataclass(frozen=True)
class Restored:
    memories: int
    changes: int
    previous: BackupFile
    notes: list[str]


def restore_backup(backup: Backup | LoreBackup) -> Restored:
    if isinstance(backup, LoreBackup):
        migrated = migrate_from_lore(backup, replace=True)
        return Restored(migrated.memories, migrated.changes, migrated.previous, migrated.notes)
    with all_or_nothing():
        # Under the locks, so that no write falls between it and the restore.
        previous = back_up(BackupKind.BEFORE_RESTORE)
        notes = _restore_settings(backup.tables.settings)
        if not backup.tables.checks and (count := SavedCheck.objects.count()):
            notes.append(_("The backup has no saved checks, so those that were here (%s) are gone too.") % count)
        replace_library(backup.tables)
    return Restored(len(backup.tables.nodes), len(backup.tables.changes), previous, notes)


def _restore_settings(rows: list[SettingRow]) -> list[str]:
    """A file never chooses where memories, keys or backups go, nor names a model that this machine may lack."""
    endpoints = {setting.section for setting in SETTINGS.values() if setting.secret}
    local = {key for key, setting in SETTINGS.items() if setting.section in endpoints or setting is DIRECTORY}
    values, patch, notes = current_settings(), {}, []
    for row in rows:
        try:
            value = (setting := setting_for(row.key)).validated(row.value)
        except BadSettings as refusal:
            notes.append(_("A setting was skipped. %s") % refusal)
            continue
        if row.key not in local:
            patch[row.key] = value
        elif value != values[setting] and not setting.secret:
            text = _("`%(key)s` stays as it is on this server. The backup has `%(value)s`; set that if you want it.")
            notes.append(text % {"key": row.key, "value": clip(setting.as_text(value), 300)})
    change_settings(patch, reset=(values.stored.keys() & SETTINGS.keys()) - local - patch.keys())
    return notes
