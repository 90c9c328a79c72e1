"""Telling what a person typed from the logs and code that they pasted around it."""

import re

from memories.index.words import HAN

FENCE = re.compile(r"^[ \t]*(?:```|~~~).*$", re.MULTILINE)
BLANK_LINE = re.compile(r"\n[ \t]*\n")
PLAIN_WORD = re.compile(r"""[("“]?(?:[^\W\d_]|['’-](?=\w))+[)"”]?[.,:;!?]*""")
MACHINE_START = re.compile(r"[\[\d$#>{}<@/]\S*\s.*\d|(?:import|from|def|class|return) [\w.]+(?: import |[(:;]|$)")
TIMESTAMP = re.compile(r"\A[\W\dTZ]{0,40}\d:\d\d[\d:.,+Z\])-]*\s+")
DIGITS = re.compile(r"\d+")


def typed_and_pasted(prompt: str) -> tuple[list[str], list[str]]:
    """The lines of each sort. Lines that differ only in their numbers are read once."""
    typed: dict[str, str] = {}
    pasted: dict[str, str] = {}
    for number, block in enumerate(FENCE.split(prompt)):
        fenced = number % 2 == 1
        for paragraph in BLANK_LINE.split(block):
            lines = [line for line in paragraph.split("\n") if line.strip()]
            for line, is_typed in zip(lines, [False] * len(lines) if fenced else _which_typed(lines), strict=True):
                (typed if is_typed else pasted).setdefault(DIGITS.sub("0", line.strip()), line.strip())
    return list(typed.values()), [TIMESTAMP.sub("", line) for line in pasted.values()]


def _which_typed(lines: list[str]) -> list[bool]:
    if len(lines) == 1 and not lines[0][0].isspace() and not TIMESTAMP.match(lines[0]):
        return [True]
    looks = [_looks_typed(line) for line in lines]
    mostly = sum(looks) > len(lines) / 2
    # Amid a paste, a line of plain words is still paste, unless it opens or closes the paragraph.
    return [typed and (mostly or place in (0, len(lines) - 1)) for place, typed in enumerate(looks)]


def _looks_typed(line: str) -> bool:
    """Not indented, and mostly plain words or Chinese."""
    if line.startswith(("\t", "  ")) or MACHINE_START.match(line):
        return False
    sizes = [len(HAN.findall(token)) / 2 or float(bool(PLAIN_WORD.fullmatch(token))) for token in line.split()]
    return sum(sizes) >= 2 * sizes.count(0)
