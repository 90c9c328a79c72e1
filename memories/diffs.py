"""What changed between two versions of a memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import unified_diff
from itertools import islice, zip_longest

from memories.models import Memory, Revision
from memories.policy import LISTS

MAX_DIFF_LINES = 200
MAX_COMPARED_LINES = 2000  # comparing takes time in the square of this


@dataclass(frozen=True)
class Difference:
    field: str
    lines: list[tuple[str, str]]  # a sign, "+", "-", " " or "…", and the line


def differences(before: Memory | None, after: Memory | None) -> list[Difference]:
    old, new = _as_lines(before) if before else {}, _as_lines(after) if after else {}
    return [
        Difference(name, _compare(old.get(name, []), new.get(name, [])))
        for name in new or old
        if old.get(name, []) != new.get(name, [])
    ]


def made_by(revision: Revision, earlier: Revision | None) -> list[Difference]:
    """A delete shows as all of the memory going, and a return as all of it coming."""
    if revision.deleted:
        return differences(revision, None)
    return differences(None if earlier and earlier.deleted else earlier, revision)


def with_differences(newest_first: list[Revision]) -> Iterator[tuple[Revision, list[Difference]]]:
    """Each revision against the next in the list. The last is compared with nothing."""
    for revision, earlier in zip_longest(newest_first, newest_first[1:]):
        yield revision, made_by(revision, earlier)


def _as_lines(memory: Memory) -> dict[str, list[str]]:
    return {
        "uri": [str(memory.uri)],
        "priority": [str(memory.priority)],
        "disclosure": memory.disclosure.splitlines(),
        **{name: list(getattr(memory, name)) for name in LISTS},
        "content": memory.content.splitlines(),
    }


def _compare(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    same = next((number for number, pair in enumerate(zip_longest(old, new)) if pair[0] != pair[1]), 0)
    window = slice(max(same - 1, 0), same + MAX_COMPARED_LINES)
    body = list(
        islice(unified_diff(old[window], new[window], n=1, lineterm=""), 3, 3 + MAX_DIFF_LINES)
    )  # past its headers
    lines = [("…", "") if line.startswith("@@") else (line[0], line[1:]) for line in body]
    return lines + [("…", "")] * (len(body) == MAX_DIFF_LINES or max(len(old), len(new)) > window.stop)
