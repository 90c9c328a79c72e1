"""Where two texts differ, word by word. Near duplicates are often one line each, so a diff of lines says nothing."""

import re
from dataclasses import dataclass

from common.matching import Matcher
from upkeep.findings.subjects import COMPARED_CHARS

PIECE = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+\s*|.\s*", re.DOTALL)

Runs = list[tuple[bool, str]]  # whether the other text lacks it, and the text


@dataclass(frozen=True)
class Comparison:
    one: Runs
    two: Runs
    whole: bool  # False if only their starts were compared


def compare(one: str, two: str) -> Comparison:
    ours, theirs = PIECE.findall(one[:COMPARED_CHARS]), PIECE.findall(two[:COMPARED_CHARS])
    steps = Matcher(list(map(str.strip, ours)), list(map(str.strip, theirs))).get_opcodes()
    return Comparison(
        [(tag != "equal", "".join(ours[start:end])) for tag, start, end, _, _ in steps if end > start],
        [(tag != "equal", "".join(theirs[start:end])) for tag, _, _, start, end in steps if end > start],
        max(len(one), len(two)) <= COMPARED_CHARS,
    )
