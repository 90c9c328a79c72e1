"""Collecting the Markdown files of a folder, a ZIP archive or a single file."""

import stat
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.utils.translation import gettext as _

from common.errors import Invalid
from common.text import storable
from memories.transfer.report import Remark, RemarkKind

MANIFEST = ".lore-export"
SUFFIXES = (".md", ".markdown")
AGENT_FILES = ("claude.md", "claude.local.md", "agents.md", "gemini.md")
# An import is held in memory, and a small archive can unpack to any size.
MAX_FILE_MB = 10
MAX_TOTAL_MB = 200
MAX_FILES = 100_000
MB = 1024 * 1024


@dataclass
class Source:
    name: str  # of the folder; blank for a file that stands alone
    texts: dict[str, str] = field(default_factory=dict)  # by path from the folder
    remarks: list[Remark] = field(default_factory=list)
    is_export: bool = False
    size: int = 0

    def skip(self, path: str, reason: str, kind: RemarkKind = RemarkKind.SKIPPED) -> None:
        self.remarks.append(Remark(kind, storable(path), reason))

    def skip_hidden(self, path: str) -> None:
        if path == MANIFEST:
            self.is_export = True
        else:
            self.skip(path, _("It is hidden."))

    def add(self, path: str, opener: Callable[[], IO[bytes]]) -> None:
        if not path.lower().endswith(SUFFIXES):
            self.skip(path, _("It is not a Markdown file."))
            return
        if storable(path) != path:  # two such names could not be told apart
            self.skip(path, _("Its name is not UTF-8. Rename it, and import again."), RemarkKind.UNREADABLE)
            return
        try:
            with opener() as file:
                self.texts[path] = self._text_of(file)
        except OSError as error:
            self.skip(path, error.strerror or str(error), RemarkKind.UNREADABLE)
        except Invalid as refusal:
            self.skip(path, str(refusal), RemarkKind.UNREADABLE)
        if self.size > MAX_TOTAL_MB * MB or len(self.texts) > MAX_FILES:
            text = _("That is more than %(size)s MB or %(count)s files of Markdown. Import one subfolder at a time.")
            raise Invalid(text % {"size": MAX_TOTAL_MB, "count": f"{MAX_FILES:,}"})

    def _text_of(self, file: IO[bytes]) -> str:
        data = file.read(MAX_FILE_MB * MB + 1)
        self.size += len(data)
        if len(data) > MAX_FILE_MB * MB:
            raise Invalid(_("It is over %(size)s MB. Cut it into smaller files.") % {"size": MAX_FILE_MB})
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise Invalid(_("It is not UTF-8 text. Save it as UTF-8, and import again.")) from error
        if "\0" in text:
            raise Invalid(_("It is binary, or not UTF-8. If it is text, save it as UTF-8."))
        return text


def read_path(path: Path) -> Source:
    path = path.absolute()  # not resolved: a CLAUDE.md is often a link, and its own name counts
    try:
        if path.is_dir():
            root = path.resolve()
            source = Source(storable(root.name))
            _walk(source, root, root)
            return source
        with path.open("rb") as file:
            source = read_file(storable(path.name), file)
    except OSError as error:
        text = _("`%(path)s` cannot be read: %(cause)s. Check the path and its permissions.")
        raise Invalid(text % {"path": storable(str(path)), "cause": error.strerror}) from error
    if path.name.lower() in AGENT_FILES:  # every project has one of the same name
        source.name = storable(path.parent.resolve().name)
    return source


def read_file(name: str, file: IO[bytes]) -> Source:
    if not name.lower().endswith(".zip"):
        source = Source("")
        source.add(name, lambda: file)
        return source
    try:
        with ZipFile(file, metadata_encoding="utf-8") as archive:
            return _unpack(name[: -len(".zip")], archive)
    except UnicodeDecodeError as error:
        text = _("The file names in `%(name)s` are not UTF-8. Unpack it, and import the folder.")
        raise Invalid(text % {"name": name}) from error
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        text = _("`%(name)s` is damaged, encrypted, or not an ordinary ZIP archive. Unpack it, and import the folder.")
        raise Invalid(text % {"name": name}) from error


def _walk(source: Source, root: Path, folder: Path) -> None:
    for entry in sorted(folder.iterdir()):
        path = entry.relative_to(root).as_posix()
        try:
            if entry.name.startswith("."):
                source.skip_hidden(path)
            elif entry.is_symlink() and not (entry.is_file() and entry.resolve().is_relative_to(root)):
                source.skip(path, _("It is a link to something other than a file in this folder."))
            elif entry.is_dir():
                _walk(source, root, entry)
            elif entry.is_file():
                source.add(path, partial(_open_bytes, entry))
            else:
                source.skip(path, _("It is not a Markdown file."))
        except OSError as error:
            source.skip(path, error.strerror or str(error), RemarkKind.UNREADABLE)


def _open_bytes(path: Path) -> IO[bytes]:
    return path.open("rb")


def _unpack(name: str, archive: ZipFile) -> Source:
    """Nothing is written to disk, so a path in the archive is only a name."""
    entries = [
        (parts, entry)
        for entry in sorted(archive.infolist(), key=lambda entry: entry.filename)
        if (parts := PurePosixPath(entry.filename.replace("\\", "/").lstrip("/")).parts)
        and parts[0] != "__MACOSX"
        and not entry.is_dir()
    ]
    if len({parts[0] for parts, _entry in entries}) == 1 and all(len(parts) > 1 for parts, _entry in entries):
        name, entries = entries[0][0][0], [(parts[1:], entry) for parts, entry in entries]
    source, hidden = Source(name), set()
    for parts, entry in entries:
        if depth := next((number for number, part in enumerate(parts, 1) if part.startswith(".")), None):
            hidden.add("/".join(parts[:depth]))
        elif stat.S_ISLNK(entry.external_attr >> 16):
            source.skip("/".join(parts), _("It is a link to something other than a file in this folder."))
        elif entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile unpacks the others without a bound
            raise BadZipFile
        else:
            source.add("/".join(parts), partial(archive.open, entry))
    for path in sorted(hidden):
        source.skip_hidden(path)
    return source
