"""The lines of a command's output that tell of its failure, without those that quote a file."""

from __future__ import annotations

from common.patterns import Pattern
from common.tool_calls import MAX_LINE_CHARS, MAX_LINES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Set

MAX_OUTPUT_CHARS = 60_000
LAST_LINES = 6
ESCAPE_SEQUENCE = Pattern(r"\x1b\[[0-?]*+[ -/]*+[@-~]", "\x1b")
TROUBLE = Pattern(
    r"(?i)err|fail|fatal|panic|exception|warn|cannot|can't|could ?n[o']t|unable|\bnot\b|\bno such|denied|refus|reject"
    r"|invalid|missing|unknown|unexpected|timed? ?out|abort|错误|失败|无法|找不到|拒绝"
)
# As programs word their own failure. A summary such as "0 failed" is none.
VERDICT = Pattern(
    r"(?m)^[ \t]{0,2}(?:(?:[\w./-]{1,80}: ){0,2}(?i:error|fatal|panic)(?:\[\w+\]| \w{1,12})?:|(?:--- )?FAIL(?:ED)?\b"
    r"|(?:E +)?[\w.]{0,80}(?:Error|Exception)(?: \[\w+\])?: |Traceback \(most|npm (?:ERR!|error)|ERR_\w+"
    r"|ELIFECYCLE|ERROR\b"
    r"|make(?:\[\d+\])?: \*\*\*|curl: \(\d+\)|\S{1,200}[:)] (?:fatal )?error\b|BUILD FAILED|\[ERROR\]|错误[:：])"
    r"|\b[1-9]\d{0,5} (?:failed|failing|errors?)\b|\bexit (?:code|status):? [1-9]"
    r"|: (?:command not found|not found|No such file or directory|Permission denied|[Cc]onnection refused)$",
    *("err", "fatal", "panic", "fail", "exception", "traceback", "elifecycle", ": ***", "curl: (", "错误"),
    *("exit code", "exit status", "not found", "no such file", "permission denied", "connection refused"),
)
# Compilers, test runners and tracebacks show source behind a line number, a marker or an indent.
EXCERPT = Pattern(
    r"^(?:[\s>]*+\d*+ *+[|│┃]|>\s|\s*+\d++(?::?\s{2}|\t)|(?:E\s++)?[-+?](?!-- FAIL)"
    r"|(?:\s{4}|\s{0,3}\t)(?!\s*+(?:\S+:\d+: |[\w.]*(?:Error|Exception): )))"
)
UNDERLINE = Pattern(r"^[\sE|]*+[\^~][\^~\s-]*+\Z", "^", "~")
# A listing may put a name or a number before each line.
LINE_LABEL = Pattern(r"^(?:[^\s:]*+:)?\s*+\d++[:\s-]")


def looks_failed(output: str) -> bool:
    """For a call whose status is unknown."""
    return bool(VERDICT.search("\n".join(_lines(output)[-40:])))


def telling_lines(output: str, content: Set[str]) -> list[str]:
    """Those that speak of trouble, each with the next, and the last few. None is in `content`."""
    from credentials.spotting import masked

    # Masked whole, since a private key is known by its first line.
    lines = list(dict.fromkeys(_own_words(masked("\n".join(_lines(output))).split("\n"), content)))
    troubled = [place for place, line in enumerate(lines) if TROUBLE.search(line)]
    last = range(len(lines))[-LAST_LINES:]
    wanted = dict.fromkeys([*troubled[:4], *last, *reversed(troubled), *(place + 1 for place in troubled)])
    chosen = [place for place in wanted if place < len(lines)][:MAX_LINES]
    return [lines[place][:MAX_LINE_CHARS] for place in sorted(chosen)]


def _lines(output: str) -> list[str]:
    lines = ESCAPE_SEQUENCE.sub("", output[-MAX_OUTPUT_CHARS:]).splitlines()
    return lines[1:] if len(output) > MAX_OUTPUT_CHARS else lines  # half a credential would not be known


def _own_words(lines: list[str], content: Set[str]) -> Iterator[str]:
    is_in_patch = False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        is_in_patch = line.startswith("@@") or (is_in_patch and line[:1] in " +-\\")
        is_quoted = EXCERPT.search(line) or UNDERLINE.search(following) or UNDERLINE.search(line)
        forms = (line.strip(), LINE_LABEL.sub("", line).strip())
        if line.strip() and not (is_in_patch or is_quoted) and content.isdisjoint(forms):
            yield line.strip()
