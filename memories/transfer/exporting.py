"""The library as Markdown files that import back to the same library."""

import re
from pathlib import Path

from django.db.models import Q
from django.utils.translation import gettext as _

from access.archives import zipped
from common.errors import Conflict, Invalid
from memories.models import Node, NodeQuerySet
from memories.policy import DEFAULT_PRIORITY
from memories.transfer.notes import write_note
from memories.transfer.sources import MANIFEST, checksum
from memories.transfer.titles import digest

# The same on every file system, whatever it does with case, accents and long names.
PORTABLE = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9_]{1,80}")


def export_folder(folder: Path) -> int:
    """Write to a new or empty folder, or over an untouched earlier export. Returns the number of memories."""
    files = _files(Node.objects.all())
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        earlier = _earlier_export(folder, files)
        manifest = folder / MANIFEST
        # Both lists until the end, so that an interrupted export can be run again.
        manifest.write_bytes(_manifest(earlier) + _manifest(files))
        for path, data in files.items():
            if earlier.get(path) != data:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(data)
        for path in earlier.keys() - files.keys():
            (folder / path).unlink()
            for parent in Path(path).parents[:-1]:
                if not any((folder / parent).iterdir()):
                    (folder / parent).rmdir()
        manifest.write_bytes(_manifest(files))
    except OSError as error:
        text = _("`%(path)s` cannot be written: %(cause)s. Choose another folder.")
        raise Invalid(text % {"path": error.filename or folder, "cause": error.strerror}) from error
    return len(files)


def export_archive() -> bytes:
    return zipped(archive_entries(Node.objects.all()))


def archive_entries(nodes: NodeQuerySet) -> list[tuple[str, bytes]]:
    files = _files(nodes)
    return [(f"memories/{path}", data) for path, data in {MANIFEST: _manifest(files), **files}.items()]


def _files(nodes: NodeQuerySet) -> dict[str, bytes]:
    untouched = ~Q(source_file="") & Q(glossary=[], examples=[], likely_prompts=[], priority=DEFAULT_PRIORITY)
    return {
        "/".join(map(_file_name, [node.domain, *node.path.split("/")])) + ".md": write_note(node).encode()
        for node in nodes.exclude(untouched).order_by("domain", "path").iterator(100)
    }


def _file_name(name: str) -> str:
    """The address is in the front matter, so a file's name only has to be safe and distinct."""
    if PORTABLE.fullmatch(name):
        return name
    readable = re.sub(r"\W", "_", name[:40])
    return f"{readable}-{digest(name, 10)}"


def _manifest(files: dict[str, bytes]) -> bytes:
    """Digests only: they cover the address inside each file, and no path is ever taken from here."""
    return b"".join(checksum(data) + b"\n" for data in files.values())


def _earlier_export(folder: Path, new: dict[str, bytes]) -> dict[str, bytes]:
    """Hidden entries at the top, such as `.git`, are left alone. An edit that was imported counts as none."""
    manifest = folder / MANIFEST
    known = set((manifest.read_bytes() + _manifest(new)).split()) if manifest.is_file() else set()
    waiting = [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
    if manifest.is_symlink():
        waiting.append(manifest)
    files = {}
    while waiting:
        entry = waiting.pop()
        if entry.is_dir() and not entry.is_symlink():
            waiting += entry.iterdir()
        elif known and not entry.is_symlink() and entry.is_file() and checksum(data := entry.read_bytes()) in known:
            files[entry.relative_to(folder).as_posix()] = data
        else:
            text = _("`%(path)s` is not from an earlier export, or was edited since. Choose a new or empty folder.")
            raise Conflict(text % {"path": entry})
    return files
