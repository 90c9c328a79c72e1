"""Collecting the Markdown files of a folder, a ZIP archive or a single file."""

import hashlib
import stat
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from django.utils.translation import gettext as _

from common.errors import Invalid
from common.text import storable
from memories.transfer.ignoring import GITIGNORE, MAX_RULES_BYTES, Ignores, ignores_above
from memories.transfer.report import Remark, RemarkKind

MANIFEST = ".lore-export"
SUFFIXES = (".md", ".markdown", ".mdc")
RULES_FOLDER = (".cursor", "rules")  # the one hidden folder that holds notes
AGENT_FILES = ("claude.md", "claude.local.md", "agents.md", "gemini.md")
# An import is held in memory, and a small archive can unpack to any size.
MAX_FILE_MB = 10
MAX_TOTAL_MB = 200
MAX_FILES = 100_000
MB = 1024 * 1024
TOP = PurePosixPath("/")  # of an archive
MAX_DEPTH = 100


def checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()


def is_agent_file(path: str) -> bool:
    return PurePosixPath(path).name.lower() in AGENT_FILES


@dataclass
class Source:
    name: str  # of the folder; blank for a file that stands alone
    texts: dict[str, str] = field(default_factory=dict)  # by path from the folder
    remarks: list[Remark] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)  # to the first path that gave the same file
    is_export: bool = False
    checksums: set[bytes] = field(default_factory=set)  # of an export's files, as they were written
    size: int = 0

    def skip(self, path: str, reason: str, kind: RemarkKind = RemarkKind.SKIPPED) -> None:
        self.remarks.append(Remark(kind, storable(path), reason))

    def skip_hidden(self, path: str) -> None:
        if path == MANIFEST:
            self.is_export = True
        else:
            self.skip(path, _("It is hidden."))

    def skip_ignored(self, path: str) -> None:
        self.skip(path, _("Git would ignore it. To take it anyway, import it by itself."))

    def add_manifest(self, opener: Callable[[], IO[bytes]]) -> None:
        with opener() as file:
            self.checksums.update(self.read(file).split())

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
        self._check_size()

    def _check_size(self) -> None:
        if self.size > MAX_TOTAL_MB * MB or len(self.texts) > MAX_FILES:
            text = _("That is more than %(size)s MB or %(count)s files of Markdown. Import one subfolder at a time.")
            raise Invalid(text % {"size": MAX_TOTAL_MB, "count": f"{MAX_FILES:,}"})

    def read(self, file: IO[bytes]) -> bytes:
        self._check_size()
        data = file.read(MAX_FILE_MB * MB + 1)
        self.size += len(data)
        return data

    def _text_of(self, file: IO[bytes]) -> str:
        data = self.read(file)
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
            links: list[Path] = []
            _walk(source, root, root, ignores_above(root), links)
            _add_links(source, root, links)
        else:
            with path.open("rb") as file:
                source = read_file(storable(path.name), file)
            if is_agent_file(path.name):  # every project has one of the same name
                source.name = storable(path.parent.resolve().name)
    except OSError as error:
        text = _("`%(path)s` cannot be read: %(cause)s. Check the path and its permissions.")
        raise Invalid(text % {"path": storable(str(path)), "cause": error.strerror}) from error
    for folder in path.resolve().parents:  # it may be a part of an export
        with suppress(OSError):
            if (folder / MANIFEST).is_file():
                source.add_manifest(partial(_open_bytes, folder / MANIFEST))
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


def _is_hidden(parts: tuple[str, ...]) -> bool:
    """Of the last part; those above it are not."""
    if parts[-2:-1] == RULES_FOLDER[:1]:
        return parts[-2:] != RULES_FOLDER
    return parts[-1].startswith(".") and parts[-1] != RULES_FOLDER[0]


def _walk(source: Source, root: Path, folder: Path, ignores: Ignores, links: list[Path]) -> None:
    ignores.add_file(folder, folder / GITIGNORE)
    if folder != root and (folder / ".git").exists():
        ignores.keep_tracked(folder)
    if (folder / MANIFEST).is_file():  # a memory may well be called `build`
        source.add_manifest(partial(_open_bytes, folder / MANIFEST))
        ignores.keep_all(folder)
    for entry in sorted(folder.iterdir()):
        path = entry.relative_to(root).as_posix()
        try:
            if _is_hidden(entry.relative_to(root).parts):
                source.skip_hidden(path)
            elif entry.is_symlink() and not (entry.is_file() and entry.resolve().is_relative_to(root)):
                source.skip(path, _("It is a link to something other than a file in this folder."))
            elif ignores.has(entry, is_folder=entry.is_dir()):
                source.skip_ignored(path)
            elif entry.is_symlink():
                links.append(entry)
            elif entry.is_dir():
                _walk(source, root, entry, ignores, links)
            elif entry.is_file():
                source.add(path, partial(_open_bytes, entry))
            else:
                source.skip(path, _("It is not a Markdown file."))
        except OSError as error:
            source.skip(path, error.strerror or str(error), RemarkKind.UNREADABLE)


def _add_links(source: Source, root: Path, links: list[Path]) -> None:
    """A file is read once, however many names it has. Which name its memory gets is for the layout to say."""
    read = {path: path for path in source.texts}
    for link in links:
        path, target = (each.relative_to(root).as_posix() for each in (link, link.resolve()))
        source.add(path, partial(_open_bytes, link))
        if path in source.texts and (first := read.setdefault(target, path)) != path:
            source.links[path] = first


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
    source, left_out = Source(name), {}
    ignores = _ignores_in(source, archive, entries)
    for parts, entry in entries:
        if len(parts) > MAX_DEPTH:  # each folder above a file is matched against the rules
            source.skip("/".join(parts), _("It is over %s folders deep.") % MAX_DEPTH, RemarkKind.UNREADABLE)
        elif found := _left_out(source, parts, ignores):
            left_out[found[0]] = found[1]
        elif stat.S_ISLNK(entry.external_attr >> 16):
            source.skip("/".join(parts), _("It is a link to something other than a file in this folder."))
        else:
            source.add("/".join(parts), partial(_open_entry, archive, entry))
    for path, skip in sorted(left_out.items()):
        skip(path)
    return source


def _ignores_in(source: Source, archive: ZipFile, entries: list[tuple[tuple[str, ...], ZipInfo]]) -> Ignores:
    ignores = Ignores(TOP)
    for parts, entry in entries:  # by name, so a folder's manifest comes after its rules
        if parts[-1] == MANIFEST:
            source.add_manifest(partial(_open_entry, archive, entry))
            ignores.keep_all(TOP.joinpath(*parts[:-1]))
        elif parts[-1] == GITIGNORE:
            with _open_entry(archive, entry) as file:
                ignores.add(TOP.joinpath(*parts[:-1]), source.read(file)[:MAX_RULES_BYTES])
    return ignores


def _left_out(source: Source, parts: tuple[str, ...], ignores: Ignores) -> tuple[str, Callable[[str], None]] | None:
    """The highest folder that is left out, or else the file, and the way to say why."""
    for depth in range(1, len(parts) + 1):
        if _is_hidden(parts[:depth]):
            return "/".join(parts[:depth]), source.skip_hidden
        if ignores.has(TOP.joinpath(*parts[:depth]), is_folder=depth < len(parts)):
            return "/".join(parts[:depth]), source.skip_ignored
    return None


def _open_entry(archive: ZipFile, entry: ZipInfo) -> IO[bytes]:
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile unpacks the others without a bound
        raise BadZipFile
    return archive.open(entry)
