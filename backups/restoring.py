"""Putting a backup in the place of the library, and saying beforehand what that will do."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _

from access.people import is_team
from backups.folder import BackupFile, BackupKind
from backups.from_lore.format import LoreBackup
from backups.from_lore.migration import migrate_from_lore, plan_lores_settings
from backups.loading import all_or_nothing, replace_library
from backups.people import Placement, place_people
from backups.services import back_up
from backups.setting_plan import SettingChange, plan_settings
from backups.staging import Backup
from common.digests import digest
from common.errors import Conflict
from memories.models import Node
from recall.checks.models import SavedCheck
from settings_app.services import current_settings


@dataclass(frozen=True)
class Preview:
    created_at: datetime
    memories: int
    memories_now: int
    settings: list[SettingChange]
    notes: list[str]
    people: list[tuple[str, str]]  # each one's name in the file, and here

    @property
    def seal(self) -> str:
        """Leaves out the memories that are here, since agents go on writing while the owner reads."""
        return digest(self.created_at, self.memories, self.people, [vars(change) for change in self.settings])


@dataclass(frozen=True)
class Restored:
    memories: int
    changes: int
    previous: BackupFile
    settings: list[SettingChange]
    notes: list[str]


def preview_restore(backup: Backup | LoreBackup, *, replace: bool = True) -> Preview:
    """Only Lore's file can be added to the library, instead of replacing it."""
    if isinstance(backup, LoreBackup):
        placement = Placement(
            {},
            [
                _(
                    "Lore's personal memories go to the server's first person. Other people's personal memories are "
                    "not changed."
                )
            ]
            * is_team(),
        )
        plan = plan_lores_settings(backup.tables.app_settings, current_settings(), replace=replace)
        memories, has_checks = len(backup.tables.paths), False
    else:
        placement = place_people(backup.tables)
        plan = plan_settings(backup.tables.settings, current_settings())
        memories, has_checks = backup.tables.count("nodes"), bool(backup.tables.count("checks"))
    notes = [*placement.notes, *plan.notes]
    if replace and not has_checks and (count := SavedCheck.everyones.count()):
        notes.append(_("The backup has no saved checks, so a restore removes those that are here (%s).") % count)
    people = sorted((name, person.name) for name, person in placement.people.items())
    return Preview(backup.created_at, memories, Node.everyones.count(), plan.changes, notes, people)


def restore_backup(backup: Backup | LoreBackup, seal: str | None = None) -> Restored:
    """With a preview's `seal`, it does what that preview said or nothing."""
    with all_or_nothing():
        preview = preview_restore(backup)
        if seal not in (None, preview.seal):
            raise Conflict(
                _("The file or the settings changed after the preview, so nothing was restored. Preview it again.")
            )
        if isinstance(backup, LoreBackup):
            moved = migrate_from_lore(backup, replace=True)
            notes = list(dict.fromkeys([*moved.notes, *preview.notes]))
            return Restored(moved.memories, moved.changes, moved.previous, preview.settings, notes)
        # Under the locks, so that no write falls between it and the restore.
        previous = back_up(BackupKind.BEFORE_RESTORE)
        plan_settings(backup.tables.settings, current_settings()).carry_out()
        replace_library(backup.tables, place_people(backup.tables).save())
    return Restored(preview.memories, backup.tables.count("changes"), previous, preview.settings, preview.notes)
