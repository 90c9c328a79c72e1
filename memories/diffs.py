"""What changed between two versions of a memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from sys import maxsize

from common.matching import Matcher
from memories.models import Memory, Revision
from memories.policy import LISTS

MAX_DIFF_LINES = 200
MAX_DIFF_CHARS = 6000  # of the content. The other fields have small limits of their own
GAP = ("…", "")

Runs = Iterator[tuple[str, list[str]]]  # each a sign and its lines


@dataclass(frozen=True)
class Difference:
    field: str
    lines: list[tuple[str, str]]  # a sign, "+", "-", " " or "…", and the line


def differences(before: Memory | None, after: Memory | None, *, whole: bool = False) -> list[Difference]:
    """Unless it must be `whole`, a long one is abridged and ends with a gap, since a page may show sixty."""
    old, new = _as_lines(before) if before else {}, _as_lines(after) if after else {}
    found = []
    for name in new or old:
        if (one := old.get(name, [])) != (other := new.get(name, [])):
            runs, max_chars = _runs(one, other), MAX_DIFF_CHARS if name == "content" else maxsize
            found.append(Difference(name, _whole(runs) if whole else _abridged(runs, max_chars)))
    return found


def made_by(revision: Revision, earlier: Revision | None, *, whole: bool = False) -> list[Difference]:
    """A delete shows as all of the memory going, and a return as all of it coming."""
    if revision.deleted:
        return differences(revision, None, whole=whole)
    return differences(None if earlier and earlier.deleted else earlier, revision, whole=whole)


def with_differences(newest_first: list[Revision]) -> Iterator[tuple[Revision, list[Difference]]]:
    """Each revision against the next in the list, whole. The last is compared with nothing."""
    for revision, earlier in zip_longest(newest_first, newest_first[1:]):
        yield revision, made_by(revision, earlier, whole=True)


def _as_lines(memory: Memory) -> dict[str, list[str]]:
    return {
        "uri": [str(memory.uri)],
        "priority": [str(memory.priority)],
        "disclosure": memory.disclosure.splitlines(),
        **{name: list(getattr(memory, name)) for name in LISTS},
        "content": memory.content.splitlines(),
    }


def _runs(old: list[str], new: list[str]) -> Runs:
    for number, group in enumerate(Matcher(old, new).get_grouped_opcodes(1)):
        if number:
            yield "…", [""]
        for tag, old_start, old_end, new_start, new_end in group:
            if old_end > old_start:
                yield " " if tag == "equal" else "-", old[old_start:old_end]
            if new_end > new_start and tag != "equal":
                yield "+", new[new_start:new_end]


def _whole(runs: Runs) -> list[tuple[str, str]]:
    """Past the usual number of lines, each run is one piece of text, since markup would outweigh short lines."""
    found: list[tuple[str, str]] = []
    for sign, lines in runs:
        fits = len(found) + len(lines) <= MAX_DIFF_LINES
        found += [(sign, line) for line in (lines if fits else ["\n".join(lines)])]
    return found


def _abridged(runs: Runs, chars_left: int) -> list[tuple[str, str]]:
    found: list[tuple[str, str]] = []
    is_cut, longest_line = False, chars_left // 3  # so that a line of context leaves room for the change
    for sign, lines in runs:
        for line in lines:
            if len(found) == MAX_DIFF_LINES or chars_left <= 0:
                return [*found, GAP]
            is_cut |= len(line) > longest_line
            found.append((sign, f"{line[:longest_line]}…" if len(line) > longest_line else line))
            chars_left -= len(found[-1][1])
    return [*found, GAP] if is_cut else found
