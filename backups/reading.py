"""From a stream to a checked backup, ours or Lore's. Nothing here touches the database."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pydantic
from django.utils.translation import gettext as _

from backups.compression import CHUNK_BYTES, DAMAGE, Readable, unpacked
from backups.consistency import check_counts, check_library
from backups.format import FORMAT, ROWS, VERSION, Outline, damaged
from backups.from_lore.format import LORE_FORMAT, LoreBackup, LoreTables
from backups.json_cursor import NOT_JSON, JsonCursor
from backups.staging import Backup, StagedTables
from common.errors import Invalid
from common.text import clip
from web.replies import describe_problems

MB = 1024**2
# For what arrives over HTTP. Its rows go to a temporary file, and one at a time is in memory.
MAX_UPLOAD_MB, MAX_UNPACKED_MB, MAX_ROW_MB = 256, 1024, 16
MAX_UPLOAD_BYTES = MAX_UPLOAD_MB * MB
TABLES = ROWS.keys() | LoreTables.model_fields.keys()


@dataclass
class Document:
    """What stood in the place of a backup. In `outline`, each table is empty."""

    outline: dict[str, Any] = field(default_factory=dict)
    tables: StagedTables = field(default_factory=StagedTables)


class Upload:
    """A stream that is held to the limits, as it arrives and as it unpacks."""

    def __init__(self, stream: Readable) -> None:
        self._stream, self._sent, self._unpacked = stream, 0, 0

    def read(self, size: int, /) -> bytes:
        data = self._stream.read(size)
        self._sent += len(data)
        if self._sent > MAX_UPLOAD_BYTES:
            raise Invalid(
                _("An upload is limited to %(limit)s MB. Run `lore restore FILE` on the server instead.")
                % {"limit": MAX_UPLOAD_MB}
            )
        return data

    @contextmanager
    def parsing(self, when_blank: bytes = b"") -> Iterator[JsonCursor]:
        try:
            with _parsing(self._chunks(), MAX_ROW_MB, when_blank) as cursor:
                yield cursor
        except Invalid:
            with suppress(Invalid):  # a client that is still sending would see a reset, and not the cause
                while self.read(CHUNK_BYTES):
                    pass
            raise

    def checked(self, document: Document) -> Backup | LoreBackup:
        if document.outline.get("format") == LORE_FORMAT:  # which is converted in memory
            self._check_unpacked(MAX_UPLOAD_MB)
        return _checked(document)

    def _chunks(self) -> Iterator[bytes]:
        for chunk in unpacked(self):
            self._unpacked += len(chunk)
            self._check_unpacked(MAX_UNPACKED_MB)
            yield chunk

    def _check_unpacked(self, limit_mb: int) -> None:
        if self._unpacked > limit_mb * MB:
            raise Invalid(
                _("This upload unpacks to more than %(limit)s MB. Run `lore restore FILE` on the server instead.")
                % {"limit": f"{limit_mb:,}"}
            )


def read_file(path: Path) -> Backup | LoreBackup:
    try:
        with path.open("rb") as file:
            return read_stream(file)
    except OSError as error:
        raise unreadable(path, error) from error


def read_stream(stream: Readable) -> Backup | LoreBackup:
    with _parsing(unpacked(stream)) as cursor:
        document = document_at(cursor)
    return _checked(document)


def read_upload(stream: Readable) -> Backup | LoreBackup:
    with (upload := Upload(stream)).parsing() as cursor:
        document = document_at(cursor)
    return upload.checked(document)


def unreadable(file: Path, error: OSError) -> Invalid:
    return Invalid(_("Cannot read `%(file)s`: %(cause)s. Check the path.") % {"file": file, "cause": error.strerror})


def broken_compression(error: Exception) -> Invalid:
    return Invalid(_("The compressed backup is cut short or damaged (%s). Use another copy.") % error)


def document_at(cursor: JsonCursor) -> Document:
    document = Document()
    if not cursor.at_object:
        cursor.skip()
        return document
    for key in cursor.members():
        if key == "tables" and cursor.at_object:
            document.outline[key] = dict(_stage_tables(cursor, document.tables))
        elif key in Outline.model_fields:
            document.outline[key] = cursor.value()
        else:
            cursor.skip()
    return document


def _stage_tables(cursor: JsonCursor, tables: StagedTables) -> Iterator[tuple[str, Any]]:
    """Yields what stands for each in the outline."""
    for name in cursor.members():
        if name not in TABLES:
            cursor.skip()
        elif cursor.at_array:
            tables.put(name, (json.dumps(row, ensure_ascii=False) for row in cursor.items()))
            yield name, []
        else:
            yield name, cursor.value()


@contextmanager
def _parsing(chunks: Iterator[bytes], max_row_mb: int | None = None, when_blank: bytes = b"") -> Iterator[JsonCursor]:
    try:
        cursor = JsonCursor(chunks, max_value_mb=max_row_mb, when_blank=when_blank)
        yield cursor
        cursor.finish()
    except DAMAGE as error:
        raise broken_compression(error) from error
    except NOT_JSON as error:
        # The parser's further lines quote the file, which may be someone's personal text.
        said = error.args[0] if isinstance(error.args[0], bytes) else str(error).encode()
        text = _(
            "The file is not complete JSON (%(cause)s), so it is either cut short or not a backup. Use another copy."
        )
        raise Invalid(text % {"cause": said.partition(b"\n")[0].decode(errors="replace").rstrip(".")}) from error


def _checked(document: Document) -> Backup | LoreBackup:
    outline, tables = document.outline, document.tables
    if (name := outline.get("format")) not in (FORMAT, LORE_FORMAT):
        raise Invalid(
            _("This is not a backup: its `format` is `%(found)s`. Give a file of `%(ours)s` or `%(lore)s`.")
            % {"found": clip(json.dumps(name), 60), "ours": FORMAT, "lore": LORE_FORMAT}
        )
    if name == FORMAT and isinstance(version := outline.get("version"), int) and version > VERSION:
        raise Invalid(
            _(
                "This backup has format version %(found)s, and this server reads up to %(known)s. Upgrade the "
                "server first."
            )
            % {"found": version, "known": VERSION}
        )
    try:
        head = Outline.model_validate(outline) if name == FORMAT else LoreBackup.model_validate(outline)
        counts = {table: tables.count(table) for table, _rows in head.tables}
        if isinstance(head, LoreBackup):
            check_counts(head.stats, counts)
            rows = {table: map(json.loads, tables.texts(table)) for table in counts}
            return LoreBackup.model_validate(outline | {"tables": rows})
    except pydantic.ValidationError as error:
        raise damaged(describe_problems(error)) from error
    tables.validate()
    check_counts(head.stats, counts)
    check_library(tables)
    return Backup(head.version, head.created_at, tables)
