from pathlib import Path

from django.utils.translation import gettext_lazy as _

from common.errors import BadSettings
from settings_app.declarations import Section, Values

BACKUP = Section("backup", _("Backups"), order=55, panel="backup_panel")

ENABLED = BACKUP.declare(
    "backup.enabled",
    True,
    _("Back up daily"),
    _("A backup is made whenever the last daily one is a day old."),
    safer=max,
)
DIRECTORY = BACKUP.declare(
    "backup.directory",
    "",
    _("Backup folder"),
    _(
        "Give a full path, ideally on another disk or in a synced folder. If it is empty, the folder `backups` in "
        "the server's home is used."
    ),
)
RETENTION = BACKUP.declare(
    "backup.retention_count",
    7,
    _("Backups to keep"),
    _("This many of each kind are kept, so that other backups never push out the daily ones."),
    min=1,
    max=100,
    safer=max,
)


def check_directory(values: Values) -> None:
    text = values[DIRECTORY].strip()
    if text and not (text.isprintable() and (Path(text).is_absolute() or text.startswith("~/"))):
        raise BadSettings(_("`backup.directory` needs a folder's full path, which starts with `/` or `~/`."))


BACKUP.checks.append(check_directory)
