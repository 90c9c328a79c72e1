"""The error messages that a memory quotes, as posting keys that a line of a prompt can be looked up by."""

import re
from collections.abc import Iterator, Sequence

from memories.index.words import words

RUN_WORDS = 3
STRIDE = 2  # half the postings, and any four words in a row still hold a run
TROUBLE = re.compile(
    r"error|exception|fail|fatal|panic|segfault|killed|abort|crash|denied|refused|can['’]t|cannot|could not|unable"
    r"|not found|not allowed|not permitted|no \w{1,20} (?:\w{1,20} )?found|no such|timeout|timed out|err[ _=:!]|invalid"
    r"|illegal|must be|expected|missing|unknown|unsupported|forbidden|unauthori[sz]ed|exceeded|too many|undefined"
    r"|already exists|already in use|does not exist|mismatch|错误|失败|异常|无法|无效"
)
FENCE = re.compile(r"^[ \t>]*(?:```|~~~).*$", re.MULTILINE)
# Short ones are matched too, or the text between two of them would pass for a third.
QUOTATION = re.compile(r"""`([^`]{1,500})`|["“「]([^"“”「」`]{1,500})["”」]|(?<!\w)'([^'`\n]{1,500})'(?!\w)""")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[。！？；|\n]")
PLAIN_WORDS = re.compile(r"(?<!\S)(?:[A-Za-z]{1,20},? ){4}")


def tells_of_trouble(text: str) -> bool:
    return bool(TROUBLE.search(text.lower()))  # several times as fast as ignoring case


def run_keys(of_words: Sequence[str]) -> list[str]:
    """The key of the run that starts at each word."""
    return ['"' + " ".join(of_words[at : at + RUN_WORDS]) for at in range(len(of_words) - RUN_WORDS + 1)]


def message_postings(text: str) -> dict[str, float]:
    """A message's impacts add up to 1, so those of the runs that a prompt has tell how much of the message it has."""
    impacts: dict[str, float] = {}
    for message in set(_messages(text)):
        keys = run_keys(words(message))
        kept = {*keys[::STRIDE], *keys[-1:]}
        for key in kept:
            impacts[key] = max(impacts.get(key, 0), 1 / len(kept))
    return impacts


def _messages(text: str) -> Iterator[str]:
    """Whatever is set off as a quotation, and any sentence that tells of trouble."""
    for number, block in enumerate(FENCE.split(text)):
        if number % 2:
            yield from (line for line in block.split("\n") if tells_of_trouble(line) or PLAIN_WORDS.search(line))
            continue
        for paragraph in block.split("\n\n"):
            quoted = map("".join, QUOTATION.findall(paragraph))
            yield from (span for span in quoted if len(span.split()) > 1 or tells_of_trouble(span))
            # One that is marked off stands alone, without the advice around it.
            yield from filter(tells_of_trouble, SENTENCE_END.split(QUOTATION.sub(_unless_trouble, paragraph)))


def _unless_trouble(quotation: re.Match[str]) -> str:
    return " " if tells_of_trouble(quotation[0]) and len(quotation[0].split()) > RUN_WORDS else quotation[0]
