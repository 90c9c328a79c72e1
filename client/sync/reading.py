"""A repository's committed docs as sections."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from client.api import as_json
from client.sync import documents
from client.sync.clone import Clone
from client.sync.leaving_out import (
    MAX_FILE_BYTES,
    Reason,
    is_generated,
    is_text,
    is_too_deep,
    reason_in_path,
    successor_of,
)
from client.sync.listing import IGNORE_FILE, Listing, list_docs
from client.sync.sending import file_body
from common.docs import MAX_FILES, MAX_PATHS, MAX_SECTIONS_PER_FILE, Section
from common.errors import Invalid
from common.text import with_newlines
from credentials.spotting import without_credentials
from memories.transfer.ignoring import Ignores

MAX_TOTAL_BYTES = 50 * 1024 * 1024
MAX_REQUEST_BYTES = 1536 * 1024  # the server takes 2 MB, and a file goes whole
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
ROOT = PurePosixPath("/")


@dataclass
class Docs:
    files: dict[str, list[Section]] = field(default_factory=dict)
    left_out: dict[str, Reason] = field(default_factory=dict)
    masked: list[str] = field(default_factory=list)  # the files that hold a credential


def read_docs(
    clone: Clone, listing: Listing | None = None, on_progress: Callable[[float], None] = lambda share: None
) -> Docs:
    listing, docs = listing or list_docs(clone), Docs()
    ignores = _ignores(clone, listing)
    paths = _within_limits(clone, listing, list(_wanted(clone, listing, ignores, docs)), docs)
    holders: dict[str, tuple[str, int]] = {}
    for number, (path, data) in enumerate(zip(paths, clone.contents([listing.docs[p] for p in paths]), strict=True)):
        on_progress(number / len(paths))
        is_asked_for = ignores.verdict(ROOT / path) is False
        found = _read(path, data, listing, docs, is_asked_for=is_asked_for)
        if reason := found if isinstance(found, Reason) else _add(found, holders, docs):
            docs.left_out[path] = reason
    return docs


def _ignores(clone: Clone, listing: Listing) -> Ignores:
    committed = zip(listing.ignore_files, clone.contents(list(listing.ignore_files.values())), strict=True)
    ignores = Ignores(ROOT)
    for name, rules in (*committed, *listing.ignore_files_on_disk.items()):
        ignores.add((ROOT / name).parent, rules)
    return ignores


def _wanted(clone: Clone, listing: Listing, ignores: Ignores, docs: Docs) -> Iterator[str]:
    """Of two copies the first is kept, so files for agents lead, and then those nearest the root."""
    off = set(listing.off)
    marked = {
        path: reason
        for reason in (Reason.VENDORED, Reason.GENERATED)
        for path in clone.with_attribute(list(listing.docs), f"linguist-{reason}")
    }
    for path in sorted(listing.docs, key=lambda path: (not documents.is_for_agents(path), path.count("/"), path)):
        is_ignored, usual = ignores.verdict(ROOT / path), reason_in_path(path) or marked.get(path)
        if path in off:
            docs.left_out[path] = Reason.OFF
        elif is_too_deep(path):
            docs.left_out[path] = Reason.TOO_DEEP
        elif is_ignored or (usual and is_ignored is None):
            docs.left_out[path] = usual or Reason.IGNORED
        else:
            yield path


def _within_limits(clone: Clone, listing: Listing, paths: list[str], docs: Docs) -> list[str]:
    sizes = dict(zip(paths, clone.sizes([listing.docs[path] for path in paths]), strict=True))
    docs.left_out |= {path: Reason.TOO_LARGE for path in paths if sizes[path] > MAX_FILE_BYTES}
    paths = [path for path in paths if path not in docs.left_out]
    if len(paths) > MAX_FILES or sum(map(sizes.__getitem__, paths)) > MAX_TOTAL_BYTES:
        raise Invalid(
            f"The repository has {len(paths):,} docs of {sum(map(sizes.__getitem__, paths)) / 2**20:,.0f} MB, and the "
            f"limit is {MAX_FILES:,} or {MAX_TOTAL_BYTES // 2**20} MB. Name the folders to leave out in {IGNORE_FILE}."
        )
    return paths


def _read(path: str, data: bytes, listing: Listing, docs: Docs, *, is_asked_for: bool) -> list[Section] | Reason:
    text = with_newlines(data.decode("utf-8-sig", "replace"))
    if not is_text(text):
        return Reason.NOT_TEXT
    safe_text = without_credentials(text, keep_lines=True)  # before it is cut, which could halve a key
    document = documents.parse(safe_text)
    if not is_asked_for and is_generated(document):
        return Reason.GENERATED
    if not is_asked_for and successor_of(path, document, listing.docs):
        return Reason.SUPERSEDED
    name = without_credentials(CONTROL.sub("\ufffd", path))
    if safe_text != text:
        docs.masked.append(name)
    sections = list(documents.sections_of(name, document))
    if len(sections) > MAX_SECTIONS_PER_FILE or len(as_json(file_body(path, sections))) > MAX_REQUEST_BYTES:
        return Reason.TOO_LARGE
    return sections or Reason.EMPTY


def _add(sections: list[Section], holders: dict[str, tuple[str, int]], docs: Docs) -> Reason | None:
    """`holders` has the file and place of each text. A copy hands its paths to the section that is kept."""
    file = sections[0].file
    kept = docs.files.setdefault(file, [])
    for section in sections:
        holder, place = holders.setdefault(section.content, (file, len(kept)))
        if (holder, place) == (file, len(kept)):
            kept.append(section)
        else:
            first = docs.files[holder][place]
            docs.files[holder][place] = first._replace(paths=(*dict.fromkeys(first.paths + section.paths),)[:MAX_PATHS])
    if not kept:
        del docs.files[file]
    return None if kept else Reason.COPY
