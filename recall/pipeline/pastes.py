"""Telling what a person typed from the logs and code that they pasted around it."""

import re

from memories.index.scripts import MARKS
from memories.index.words import HAN

# Backticks may stand inside a line: some hosts send a prompt with its whitespace collapsed.
FENCE = re.compile(r"`{3,}(?:[\w+#.-]{1,20}$)?|^~~~\w*$", re.MULTILINE)
BLANK_LINE = re.compile(r"\n[ \t]*\n")
PLAIN_WORD = re.compile(rf"""[("“]?(?:[^\W\d_]|[{MARKS}]|['’-](?=\w))+[)"”]?[.,:;!?]*""")
MACHINE_START = re.compile(r"[\[\d$#>{}<@/]\S*\s.*\d|(?:import|from|def|class|return) [\w.]+(?: import |[(:;]|$)")
TIMESTAMP = re.compile(r"\A[\W\dTZ]{0,40}\d:\d\d[\d:.,+Z\])-]*\s+")
ERROR = re.compile(
    r"error|exception|fail|fatal|panic|\bfault|segfault|killed|abort|crash|denied|refused|can't|cannot|could not|unable"
    r"|not found|timed? ?out|错误|失败|异常",
    re.IGNORECASE,
)
MAX_LINES_AMID_PASTE = 2
INDENTS = ("\t", "  ")
DIGITS = re.compile(r"\d+")


def typed_and_pasted(prompt: str) -> tuple[list[str], list[str]]:
    """The lines of each sort. Lines that differ only in their numbers are read once, errors aside."""
    typed: dict[str, str] = {}
    pasted: dict[str, str] = {}
    blocks = FENCE.split(prompt)
    for number, block in enumerate(blocks):
        fenced = number % 2 == 1 and number < len(blocks) - 1  # after a fence that is never closed, the ask may follow
        for paragraph in BLANK_LINE.split(block):
            lines = [line for line in paragraph.split("\n") if line.strip()]
            for line, is_typed in zip(lines, [False] * len(lines) if fenced else _which_typed(lines), strict=True):
                text = line.strip() if is_typed else TIMESTAMP.sub("", line.strip())
                (typed if is_typed else pasted).setdefault(text if ERROR.search(text) else DIGITS.sub("0", text), text)
    return list(typed.values()), list(pasted.values())


def _which_typed(lines: list[str]) -> list[bool]:
    if len(lines) == 1 and not lines[0].startswith(INDENTS) and not TIMESTAMP.match(lines[0]):
        return [True]
    looks = [_looks_typed(line) for line in lines]
    # Many lines of plain words amid a paste are part of it. One or two stand out, as an ask between two logs does.
    own = sum(looks) > len(lines) / 2 or sum(looks) <= MAX_LINES_AMID_PASTE
    return [typed and (own or place in (0, len(lines) - 1)) for place, typed in enumerate(looks)]


def _looks_typed(line: str) -> bool:
    """Not indented, and mostly plain words or Chinese."""
    if line.startswith(INDENTS) or MACHINE_START.match(line):
        return False
    sizes = [len(HAN.findall(token)) / 2 or float(bool(PLAIN_WORD.fullmatch(token))) for token in line.split()]
    return sum(sizes) >= 2 * sizes.count(0)
