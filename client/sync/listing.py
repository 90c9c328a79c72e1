"""Which files of a clone may be docs. It reads none of them, so that a sync with nothing to do is quick."""

import posixpath
from pathlib import Path
from typing import NamedTuple

from client.hook.project import OFF, PROJECT_FILE, find_project
from client.sync.clone import Clone
from common.digests import digest

READING_RECIPE = 1  # raise it when the same files would give other sections
SUFFIXES = (".md", ".mdc", ".markdown")
IGNORE_FILE = ".loreignore"


class Listing(NamedTuple):
    docs: dict[str, str]  # blobs by path, as is the next
    ignore_files: dict[str, str]
    ignore_files_on_disk: dict[str, bytes]  # these count too: whoever writes one expects it to hold at once
    off: list[str]  # the docs in folders where memory is off

    @property
    def stamp(self) -> str:
        return digest(READING_RECIPE, *self)


def list_docs(clone: Clone) -> Listing:
    files = clone.files()
    docs = {path: blob for path, blob in files.items() if path.lower().endswith(SUFFIXES)}
    folders = sorted({folder for path in docs for folder in folders_above(path)})
    names = [posixpath.join(folder, IGNORE_FILE) for folder in folders]
    is_off = {
        folder: find_project(clone.root / folder).mode == OFF
        for folder in folders
        if _is_file(clone.root / folder / PROJECT_FILE)
    }
    return Listing(
        docs,
        {name: files[name] for name in names if name in files},
        {name: (clone.root / name).read_bytes() for name in names if _is_file(clone.root / name)},
        [path for path in docs if next((is_off[each] for each in folders_above(path) if each in is_off), False)],
    )


def folders_above(path: str) -> list[str]:
    """The nearest first. The root is a blank."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in reversed(range(len(parts)))]


def _is_file(file: Path) -> bool:
    try:
        return file.is_file()
    except OSError:  # git takes longer names than a disk does
        return False
