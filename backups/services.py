"""Taking backups, and knowing how they fare."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import pydantic
from django.conf import settings
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from django.utils.translation import gettext as _

from backups.folder import BackupFile, BackupKind, backup_folder, files_in, write_into
from backups.last_backup import Facts, last_failure, note_outcome
from backups.settings import ENABLED, RETENTION
from backups.snapshot import SOURCES
from common.db.locks import Lock, try_lock, wait_for_lock
from common.errors import Conflict, NotFound
from common.text import clip
from memories.models import Change
from settings_app.services import current_settings
from web.replies import describe_problems

logger = logging.getLogger(__name__)

DAILY_AFTER = timedelta(days=1)


@dataclass(frozen=True)
class BackupStatus:
    enabled: bool
    directory: Path
    files: list[BackupFile]
    error: str | None

    @property
    def last(self) -> BackupFile | None:
        """One that is dated ahead was written before the clock was set back."""
        ours, now = [file for file in self.files if file.is_ours], timezone.now()
        return next((file for file in ours if file.created_at <= now), ours[0] if ours else None)


def backup_status() -> BackupStatus:
    values = current_settings()
    folder = backup_folder(values)
    return BackupStatus(values[ENABLED], folder, files_in(folder), backup_failure())


def backup_failure() -> str | None:
    """Why the last backup failed."""
    facts = last_failure()
    return None if facts is None else _explained(facts)


def saved_backup(filename: str) -> BackupFile:
    for file in backup_status().files:
        if file.filename == filename:
            return file
    raise NotFound(_("There is no backup `%s`. `lore backup --list` shows the names.") % clip(filename, 100))


def back_up(kind: BackupKind, folder: Path | None = None) -> BackupFile:
    values = current_settings()
    target = folder or backup_folder(values)
    try:
        with wait_for_lock(Lock.BACKUP_FOLDER):
            file = write_into(target, kind, values[RETENTION])
    except OSError as error:
        raise _failed(folder=str(target), cause=error.strerror or str(error)) from error
    except (DatabaseError, pydantic.ValidationError) as error:
        cause = str(error).partition("\n")[0] if isinstance(error, DatabaseError) else describe_problems(error)
        raise _failed(cause=cause) from error
    if folder is None:
        note_outcome(None)
    return file


def back_up_if_due() -> BackupFile | None:
    """By age rather than by the hour, since a laptop sleeps at night. A failure is tried again on each call."""
    with try_lock(Lock.DAILY_BACKUP) as alone, suppress(Conflict):  # which `back_up` has recorded
        if alone and _is_due(backup_status()):
            return back_up(BackupKind.DAILY)
    return None


def has_pending_migrations() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def back_up_before_migrations() -> BackupFile | None:
    if not has_pending_migrations():
        return None
    if not {SOURCES["nodes"], SOURCES["settings"]} <= set(connection.introspection.table_names()):  # a first start
        return None
    try:
        return back_up(BackupKind.BEFORE_UPGRADE)
    except Conflict:  # the setting cannot be changed until the server is up
        return back_up(BackupKind.BEFORE_UPGRADE, settings.HOME.backups)


def _is_due(status: BackupStatus) -> bool:
    if not status.enabled:
        return False
    ages = [timezone.now() - file.created_at for file in status.files if file.is_ours and file.kind == BackupKind.DAILY]
    # A file from the future, left by a wrong clock, must not stop the backups.
    is_recent = any(timedelta(0) <= age < DAILY_AFTER for age in ages)
    return bool(status.error) or (not is_recent and Change.everyones.exists())


def _failed(**facts: str) -> Conflict:
    """The facts are kept rather than the sentence, so that each reader gets it in their own language."""
    text = _explained(facts)
    if text != backup_failure():
        logger.error("The backup failed. %s", text)
    note_outcome(facts)
    return Conflict(text)


def _explained(facts: Facts) -> str:
    if not facts:
        return _("The disk seems to be full. Free some space.")
    if "folder" in facts:
        return _("Cannot write a backup in `%(folder)s`: %(cause)s. Fix that, or change `backup.directory`.") % facts
    return _("Cannot read the library for a backup (%(cause)s). Run `lore doctor`.") % facts
