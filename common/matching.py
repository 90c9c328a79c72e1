"""What two sequences have in common, for every diff, in bounded time."""

from collections.abc import Iterable, Sequence
from difflib import Match, SequenceMatcher

from rapidfuzz.distance import Indel

MAX_COMPARED = 5000  # items of each, between their common start and end. It takes a bit for each pair


class Matcher(SequenceMatcher[str]):
    """difflib's opcodes over a longest common subsequence: its own search takes up to cubic time.

    What lies past the limit counts as replaced, so the opcodes always lead from the one to the other.
    """

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new = self._old, self._new
        start = _same_at_start(old, new)
        end = _same_at_start(reversed(old[start:]), reversed(new[start:]))
        middles = (items[start : min(len(items) - end, start + MAX_COMPARED)] for items in (old, new))
        found = Indel.editops(*middles).as_matching_blocks()
        blocks = [
            Match(0, 0, start),
            *(Match(start + block.a, start + block.b, block.size) for block in found),
            Match(len(old) - end, len(new) - end, end),
        ]
        return [*(block for block in blocks if block.size), Match(len(old), len(new), 0)]


def _same_at_start(old: Iterable[str], new: Iterable[str]) -> int:
    same = 0
    for one, other in zip(old, new, strict=False):
        if one != other:
            break
        same += 1
    return same
