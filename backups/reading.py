"""From bytes to a checked backup, ours or Lore's. Nothing here touches the database."""

import json
from pathlib import Path
from typing import Any, Protocol

import pydantic
from django.utils.translation import gettext as _

from backups.format import FORMAT, VERSION, Backup, check_counts, check_library, damaged
from backups.from_lore.format import LORE_FORMAT, LoreBackup
from common.errors import Invalid
from common.text import clip
from web.bodies import with_storable_escapes
from web.replies import describe_problems

# For what arrives over HTTP: parsing takes about ten times the file's size in memory.
MAX_UPLOAD_MB = 256
MAX_UPLOAD_BYTES = MAX_UPLOAD_MB * 1024**2


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def read_file(file: Path) -> Backup | LoreBackup:
    try:
        return backup_from(parse_json(file.read_bytes()))
    except OSError as error:
        raise unreadable(file, error) from error


def unreadable(file: Path, error: OSError) -> Invalid:
    return Invalid(_("Cannot read `%(file)s`: %(cause)s. Check the path.") % {"file": file, "cause": error.strerror})


def read_upload(stream: Readable) -> bytes:
    if len(data := stream.read(MAX_UPLOAD_BYTES + 1)) > MAX_UPLOAD_BYTES:
        raise Invalid(
            _("An upload is limited to %(limit)s MB. Run `lore restore FILE` on the server instead.")
            % {"limit": MAX_UPLOAD_MB}
        )
    return data


def parse_json(data: bytes) -> Any:
    try:
        return json.loads(with_storable_escapes(data.decode(json.detect_encoding(data))))
    except (ValueError, RecursionError) as error:
        text = _("This is not complete JSON (%(cause)s): it is cut short, or is no backup. Use another copy.")
        raise Invalid(text % {"cause": error}) from error


def backup_from(document: Any) -> Backup | LoreBackup:
    name = document.get("format") if isinstance(document, dict) else None
    if name not in (FORMAT, LORE_FORMAT):
        raise Invalid(
            _("This is not a backup: its `format` is `%(found)s`. Give a file of `%(ours)s` or `%(lore)s`.")
            % {"found": clip(json.dumps(name), 60), "ours": FORMAT, "lore": LORE_FORMAT}
        )
    if name == FORMAT and isinstance(version := document.get("version"), int) and version > VERSION:
        raise Invalid(
            _("This backup has format version %(found)s, and this server reads up to %(known)s. Upgrade it first.")
            % {"found": version, "known": VERSION}
        )
    try:
        backup = Backup.model_validate(document) if name == FORMAT else LoreBackup.model_validate(document)
    except pydantic.ValidationError as error:
        raise damaged(describe_problems(error)) from error
    check_counts(backup.stats, {table: len(rows) for table, rows in backup.tables})
    if isinstance(backup, Backup):
        check_library(backup.tables)
    return backup
