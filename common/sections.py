"""Cutting Markdown at its headings."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

DEEPEST_CUT = 4

Cut = tuple[str, list[tuple[str, str]]]  # the text before the first cut, and each section's heading and text


class Heading(NamedTuple):
    level: int
    text: str


def headings_in(content: str) -> dict[int, Heading]:
    """By line, from 0. Those in code, quotes and lists do not count."""
    return {
        token.map[0]: Heading(int(token.tag[1]), inline.content)
        for token, inline in pairwise(MarkdownIt().parse(content))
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
