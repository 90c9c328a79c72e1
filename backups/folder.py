"""The folder of backups. A file's name says when, why and by which server it was written."""

import errno
import os
import re
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from django.conf import settings
from django.db.models import TextChoices
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from backups.compression import SUFFIX, write_packed
from backups.settings import DIRECTORY
from backups.snapshot import taking_snapshot
from settings_app.declarations import Values


class BackupKind(TextChoices):
    DAILY = "daily", _("Daily")
    MANUAL = "manual", _("On demand")
    BEFORE_RESTORE = "before-restore", _("Before a restore")
    BEFORE_UPGRADE = "before-upgrade", _("Before an upgrade")


STAMP = "%Y-%m-%d-%H-%M-%S-%f"
NAME = re.compile(rf"lore-backup-([\d-]{{26}})-({'|'.join(BackupKind.values)})-([0-9a-f]{{8}})\.json(?:\.zst)?")


@dataclass(frozen=True)
class BackupFile:
    path: Path
    created_at: datetime
    kind: BackupKind
    size: int
    is_ours: bool

    @property
    def filename(self) -> str:
        return self.path.name


def backup_folder(values: Values) -> Path:
    return Path(values[DIRECTORY].strip() or settings.HOME.backups).expanduser()


def files_in(folder: Path) -> list[BackupFile]:
    """Newest first. Another server's are among them, since a new home restores from those."""
    found, mark = [], settings.HOME.backup_mark()
    with suppress(OSError):  # the next backup reports a folder that cannot be used
        found = [file for path in folder.iterdir() if (file := _described(path, mark))]
    return sorted(found, key=lambda file: file.created_at, reverse=True)


def write_into(folder: Path, kind: BackupKind, keep: int) -> BackupFile:
    """Only once the new file is safely on disk are older ones of its kind deleted."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except FileExistsError as error:  # a file, or a link to a disk that is away; "File exists" would mislead
        raise OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR)) from error
    mark, now = settings.HOME.backup_mark(), timezone.now()
    suffix = "" if kind == BackupKind.BEFORE_UPGRADE else SUFFIX  # the way back is a release that reads only JSON
    path = folder / f"lore-backup-{now:{STAMP}}-{kind}-{mark}.json{suffix}"
    for leftover in folder.glob(f".lore-backup-*-{mark}.json.*.part"):  # of a process that was killed
        leftover.unlink()
    write_backup(path, now)
    # One that is dated ahead, since the clock was set back, neither goes nor takes the place of a later one.
    older = [file for file in files_in(folder) if file.is_ours and file.kind == kind and file.created_at < now]
    for file in older[keep - 1 :]:
        file.path.unlink(missing_ok=True)
    return BackupFile(path, now, kind, path.stat().st_size, is_ours=True)


def write_backup(path: Path, created_at: datetime) -> None:
    """It appears only once it is whole, and is compressed if its name says so."""
    descriptor, partial = tempfile.mkstemp(".part", f".{path.name}.", path.parent)  # with mode 0600
    try:
        with os.fdopen(descriptor, "wb") as file:
            with taking_snapshot(created_at) as pieces:
                if path.suffix == SUFFIX:
                    write_packed(file, pieces)
                else:
                    file.writelines(pieces)
            file.flush()
            os.fsync(descriptor)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)
    with suppress(OSError):  # some network file systems cannot sync a folder
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _described(path: Path, our_mark: str) -> BackupFile | None:
    with suppress(ValueError, OSError):
        if (name := NAME.fullmatch(path.name)) and path.is_file():
            created_at = datetime.strptime(name[1], STAMP).replace(tzinfo=UTC)
            return BackupFile(path, created_at, BackupKind(name[2]), path.stat().st_size, name[3] == our_mark)
    return None
