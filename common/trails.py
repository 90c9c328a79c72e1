"""Naming a file's pieces by their trail of headings, for a sync and an import alike."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from common.docs import MAX_TITLE_CHARS, MAX_TRAIL_CHARS, Section
from common.sections import Piece
from common.text import one_line

TRAIL_JOINT = " > "
LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
MARKUP = re.compile(r"</?(?:a|img|br|span|sup|sub|b|i|em|strong|code)\b[^<>]*>|\{#[\w-]+\}|\*\*|`")


def as_sections(file: str, pieces: Sequence[Piece], name: str = "", description: str = "") -> Iterator[Section]:
    """`name` and `description` come from the front matter. Lines count from the one after it."""
    if not name and not is_under_one_heading(pieces):
        name = posixpath.splitext(file)[0]
    for piece in pieces:
        trail = [_plain(heading) for heading in piece.trail]
        disclosure = TRAIL_JOINT.join(dict.fromkeys(filter(None, [one_line(name), *trail]))) or file
        if description and piece is pieces[0]:
            disclosure += f": {one_line(description)}"
        yield Section(file, piece.line + 1, "".join(trail[-1:]), one_line(disclosure)[:MAX_TRAIL_CHARS], piece.text)


def is_under_one_heading(pieces: Sequence[Piece]) -> bool:
    return len({piece.trail[0] for piece in pieces if piece.trail}) == 1


def _plain(heading: str) -> str:
    return one_line(MARKUP.sub("", LINK.sub(r"\1", heading[: 10 * MAX_TITLE_CHARS])))[:MAX_TITLE_CHARS]
