"""Cutting Markdown at its headings."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from math import ceil, inf
from typing import NamedTuple

from markdown_it.token import Token

from common.markdown import blocks_of

DEEPEST_CUT = 4
# In bytes of UTF-8, which go with tokens in any script.
LARGEST_SECTION = 2500
SMALLEST_SECTION = 30  # as `## Status` over `Accepted`, which says nothing by itself
SMALLEST_OPENING = 200  # of the text under a file's title, which is often only a date or a badge
LONGEST_LINE = 4 * LARGEST_SECTION

Cut = tuple[str, list[tuple[str, str]]]  # the text before the first cut, and each section's heading and text


class Heading(NamedTuple):
    level: int
    text: str


class Piece(NamedTuple):
    """A section, or a part of a long one."""

    line: int  # from 0
    trail: tuple[str, ...]  # the headings that it is under, down to its own
    text: str


def headings_in(content: str) -> dict[int, Heading]:
    """By line, from 0. Those in code, quotes and lists do not count."""
    return _headings(blocks_of(content))


def cut_into_pieces(content: str) -> Iterator[Piece]:
    """At every heading, and within a long section between its blocks. Only a heading with no text is in no piece."""
    blocks, lines = blocks_of(content), content.split("\n")
    headings = _headings(blocks)
    text_starts = {token.map[0]: token.map[1] for token in blocks if token.type == "heading_open" and token.map}
    depths = {token.map[0]: token.level for token in reversed(blocks) if token.map}
    offsets = [0, *accumulate(len(line.encode()) + 1 for line in lines)]
    trail: list[Heading] = []
    start = 0
    for top, end in pairwise([*dict.fromkeys([0, *headings]), len(lines)]):
        if heading := headings.get(top):
            trail = [*(above for above in trail if above.level < heading.level), heading]
        size = len("\n".join(lines[text_starts.get(top, top) : end]).strip().encode())
        if not size and start == top:
            start = end
            continue
        if following := headings.get(end):
            depth = following.level - (heading.level if heading else 0)
            is_short = size < (SMALLEST_OPENING if depth > 0 and len(trail) < 2 else SMALLEST_SECTION)
            if is_short and depth >= 0 and offsets[end] - offsets[start] < 2 * SMALLEST_OPENING:
                continue
        names = tuple(above.text for above in trail)
        for first, last in pairwise([*_even_cuts(start, end, offsets, depths), end]):
            first = next((number for number in range(first, last) if lines[number].strip()), last)
            text = "\n".join(lines[first:last]).rstrip()
            yield from (Piece(first, names, text[at : at + LONGEST_LINE]) for at in range(0, len(text), LONGEST_LINE))
        start = end


def _even_cuts(start: int, end: int, offsets: Sequence[int], depths: Mapping[int, int]) -> Iterator[int]:
    """The lines at which parts begin: by choice a paragraph or a fence, else an item of a list, else any line."""
    while start < end:
        yield start
        left = offsets[end] - offsets[start]
        if left <= LARGEST_SECTION:
            return
        ideal = offsets[start] + left / ceil(left / LARGEST_SECTION)
        low = bisect_left(offsets, offsets[start] + LARGEST_SECTION // 4, start + 1, end)
        high = bisect_right(offsets, offsets[start] + LARGEST_SECTION, low, end)
        start = min(range(low, high), key=lambda line: (depths.get(line, inf), abs(offsets[line] - ideal)), default=low)


def _headings(blocks: Sequence[Token]) -> dict[int, Heading]:
    return {
        token.map[0]: Heading(int(token.tag[1]), inline.content)
        for token, inline in pairwise(blocks)
        if (token.type, token.level) == ("heading_open", 0) and token.map
    }


def cut_by_heading(content: str) -> Cut:
    """At the highest level that has several."""
    headings = headings_in(content)
    level = _cutting_level(Counter(heading.level for heading in headings.values()))
    starts = {line: heading.text for line, heading in headings.items() if heading.level == level}
    if not starts:
        return content, []
    opening, *texts = between_lines(content, [0, *starts])
    return opening, list(zip(starts.values(), texts, strict=True))


def cut_as_before(content: str, earlier_opening: str, earlier_sections: Sequence[str]) -> Cut:
    """Cut an edited text where it was cut before, although a new heading may have changed the highest level."""
    headings = headings_in(content)
    counts = Counter(heading.level for heading in headings.values())
    outlines = [list(headings_in(section).values()) for section in earlier_sections]
    starts = {outline[0] for outline in outlines if outline} & set(headings.values())
    in_opening = set(headings_in(earlier_opening).values())
    inside = {heading for outline in outlines for heading in outline[1:]}
    level = max((heading.level for heading in starts), default=_cutting_level(counts))

    lines = content.split("\n")
    opening = part = lines[: min(headings, default=len(lines))]
    sections: list[tuple[str, list[str]]] = []
    for start, end in pairwise([*headings, len(lines)]):
        heading = headings[start]
        could_start = heading.level == level or (heading.level < level and counts[heading.level] > 1)
        if heading in starts or (could_start and heading not in in_opening and heading not in inside):
            part = []
            sections.append((heading.text, part))
        elif heading in in_opening and heading not in inside and heading.level <= level:
            part = opening
        part += lines[start:end]
    return "\n".join(opening).strip("\n"), [(name, "\n".join(text).strip("\n")) for name, text in sections]


def between_lines(content: str, starts: list[int]) -> list[str]:
    lines = content.split("\n")
    return ["\n".join(lines[start:end]).strip("\n") for start, end in pairwise([*starts, len(lines)])]


def _cutting_level(counts: Counter[int]) -> int:
    return next((level for level in range(1, DEEPEST_CUT + 1) if counts[level] > 1), 0)
