"""Telling the files that hold a project's knowledge from those that only look like docs."""

import posixpath
import re
from collections.abc import Collection
from enum import StrEnum
from urllib.parse import unquote

from common.docs import MAX_FILE_NAME_CHARS, MAX_FOLDER_DEPTH
from memories.transfer.front_matter import Document

MAX_FILE_BYTES = 512 * 1024


class Reason(StrEnum):
    OFF = "in a folder where memory is off"
    IGNORED = "named in .loreignore"
    CHANGELOG = "changelog"
    LICENCE = "licence"
    VENDORED = "vendored"
    GENERATED = "generated"
    SUPERSEDED = "superseded"
    COPY = "exact copy"
    EMPTY = "empty, or a table of contents"
    TOO_LARGE = f"over {MAX_FILE_BYTES // 1024} KB, or too many headings"
    TOO_DEEP = "path too long"
    NOT_TEXT = "not text"


BY_PATH = {
    Reason.VENDORED: r"(^|/)(_?vendor(ed)?|node_modules|third[-_]?party|bower_components|site-packages|\.?venv|pods)/",
    Reason.GENERATED: r"(^|/)(_*generated_*|dist|_build|_site|__snapshots__)/|\.(generated|gen)\.\w+$",
    Reason.CHANGELOG: (
        r"(^|/)(\.changesets?|change-?logs?(\.d)?|release[-_]?notes)/"
        r"|(^|/)(change[-_]?log|changes|history|news|releases|release[-_]?notes)"
        r"([-_.](v?\d[^/]*|\w\w([-_]\w\w)?))?\.\w+$"
    ),
    Reason.LICENCE: (
        r"(^|/)(((un)?licen[cs]es?|copying)([-_.](mit|apache|[al]?gpl|bsd|mpl|cc|lesser)[^/]*)?"
        r"|(third[-_]?party[-_]?)?(notices?|licen[cs]es))\.\w+$|(^|/)licen[cs]es/"
    ),
}
HEAD_CHARS = 1500
GENERATED = re.compile(
    r"<!--(?![^>]*\b(?:toc|doctoc|start|begin|section|below)\b)"
    r"[^>]*(?:@generated|auto-?generated|generated (?:by|from|with))"
    r"|^\W*this (?:file|page|document) (?:is|was|has been) (?:auto(?:matically)?[- ]?)?generated",
    re.IGNORECASE | re.MULTILINE,
)
GENERATED_LINES = 5
LFS_POINTER = "version https://git-lfs."
# A status that begins with the word, so not "Accepted, and in part superseded by".
SUPERSEDED = re.compile(
    r"^[\W_]{0,9}(?:(?:status|状态)[\W_]{0,12}(?:super[sc]eded|replaced)|super[sc]eded[ _-]by)(?P<rest>.*\n{0,2}.*)",
    re.IGNORECASE | re.MULTILINE,
)
IN_PART = re.compile(r"(?<![\w/-])(?:in part|partly|partially|only)(?![\w-])", re.IGNORECASE)
SUCCESSOR = re.compile(
    r"[\W_]{0,9}?(?:by[\W_]{0,9}?)?"
    r"(?:\[[^\[\]]*\]\((?P<link>[^()#]+)|(?:[a-z]{2,4}[- ]?)?(?P<number>\d{1,6})(?!\d|-\d))",
    re.IGNORECASE,
)
NUMBERED = re.compile(r"(?:[a-z]{2,4}[-_]?)?(\d{1,6})\D", re.IGNORECASE)


def is_too_deep(path: str) -> bool:
    return len(path.encode()) > MAX_FILE_NAME_CHARS or path.count("/") > MAX_FOLDER_DEPTH


def reason_in_path(path: str) -> Reason | None:
    return next((reason for reason, pattern in BY_PATH.items() if re.search(pattern, path.lower())), None)


def is_text(text: str) -> bool:
    return "\0" not in text and not text.startswith(LFS_POINTER)


def is_generated(document: Document) -> bool:
    return bool(GENERATED.search("\n".join(document.body[:HEAD_CHARS].split("\n")[:GENERATED_LINES])))


def successor_of(path: str, document: Document, files: Collection[str]) -> str | None:
    """The file that a decision record says has replaced it. Without one, the record is all that is known."""
    head = "".join(f"{entry.text}\n" for entry in document.entries) + document.body[:HEAD_CHARS]
    for status in SUPERSEDED.finditer(head):
        named = SUCCESSOR.match(status["rest"])
        if named and not IN_PART.search(status["rest"].partition("\n")[0]):
            return _resolved(path, named, files)
    return None


def _resolved(path: str, named: re.Match[str], files: Collection[str]) -> str | None:
    folder = posixpath.dirname(path)
    if named["link"]:
        target = posixpath.normpath(posixpath.join(folder, unquote(named["link"].strip()))).lstrip("/")
        return target if target in files and target != path else None
    for other in files:
        number = NUMBERED.match(other, len(folder) + bool(folder)) if posixpath.dirname(other) == folder else None
        if number and int(number[1]) == int(named["number"]) and other != path:
            return other
    return None
