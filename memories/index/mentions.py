"""The files that a memory is about and the commands that it warns of, as posting keys for a tool call."""

import re
from collections.abc import Iterator
from itertools import takewhile

from common.tool_calls import simple_commands
from memories.models import Memory

GLOB_KEY, NAME_KEY, COMMAND_KEY = "*", "/", "$"  # no term starts with one of these
MAX_NAME_CHARS = 200
MAX_COMMAND_WORDS = 4

ADDRESS = re.compile(r"://\S+")
PATH_LIKE = re.compile(r"[A-Za-z0-9_.@+/-]+")
FILE_NAME = re.compile(r".*\.[a-z][a-z0-9]{0,9}|(?:docker|make|just|gem|proc)file")

CODE = r"`([^`\n]{1,200})`"
BARE = r"([a-z-][A-Za-z0-9 _:=./-]{1,80})"
GAP = r"[ *]{0,4}"
NEVER = r"(?i:\b(?:never|don['’]t|do not|must not|avoid|stop)\b|不要|不用|不能|不许|禁止|严禁|切勿|避免|别)"
RUN = r"(?i:\b(?:use|using|run|running|call|pass)\b|使用|运行|执行|用|跑)"
HARMS = (
    r"(?i:(?:is|are) (?:forbidden|banned|dangerous|deprecated|not allowed)|deprecated\)"
    r"|已弃用|已废弃|会(?:删|清|覆盖|破坏)"
    r"|(?:will )?(?:wipe|drop|destroy|erase|break|hang|overwrite|corrupt)s?\b)"
)
WARNINGS = [
    re.compile(pattern)
    for pattern in (
        rf"{NEVER}{GAP}{RUN}?{GAP}{CODE}",
        rf"{NEVER}{GAP}{RUN} ?{BARE}",
        rf"{NEVER} ((?:[a-z]{{1,20}} ){{1,3}}--?[a-z-]{{1,40}})",
        rf"{NEVER}[^.,;:。，；\n`]{{0,30}}[(`](--[a-z-]{{2,40}})",
        rf"{CODE}[ *(]{{0,4}}{HARMS}",
    )
]
# "Not `ls`" warns only on a line that says what to use.
ADVICE = re.compile(rf"{RUN}|(?i:\b(?:prefer|only|always|deprecated)\b)")
INSTEAD = re.compile(
    rf"(?i:\b(?:not|never|instead of|rather than)\b|而不是|而非){GAP}{CODE}"
    r"|(?:, not|, never|instead of|rather than|而不是|而非) ?([a-z]{2,20})(?=[.,;)。，]| or |$)"
)
OCCASION = re.compile(rf"{CODE}|{RUN} ?{BARE}")
ARGUMENT = re.compile(r"-{0,2}[A-Za-z][\w:.-]*")
PROSE = re.compile(
    r"an?|the|this|that|it|any|on|in|at|to|for|from|with|without|and|or|but|as|if|when|unless|because|since|here"
    r"|directly|again|before|after|against|by|except|instead|anywhere"
)


def mention_postings(memory: Memory) -> dict[str, float]:
    keys = [GLOB_KEY + glob for glob in memory.paths]
    keys += [NAME_KEY + path.rpartition("/")[2] for path in named_paths(memory)]
    keys += [COMMAND_KEY + pattern for pattern in warned_commands(memory)]
    return dict.fromkeys(keys, 1.0)


def named_paths(memory: Memory) -> list[str]:
    """In lower case, and as often as it names each. Docs name folders in passing, so theirs do not count."""
    text = ADDRESS.sub(" ", "\n".join([memory.disclosure, memory.content, *memory.glossary]))
    found = (each.rstrip(".").removeprefix("./").strip("/").lower() for each in PATH_LIKE.findall(text))
    return [
        path
        for path in found
        if len("a.b") < len(path) <= MAX_NAME_CHARS
        and (FILE_NAME.fullmatch(path.rpartition("/")[2]) or ("/" in path and not memory.is_followed))
    ]


def warned_commands(memory: Memory) -> set[str]:
    """As `commands_run` takes them. One in the glossary or in a written disclosure needs no word of warning."""
    text = f"{memory.disclosure}\n{memory.content}"
    warned = [found for warning in WARNINGS for found in warning.findall(text)]
    warned += ["".join(found) for line in text.split("\n") if ADVICE.search(line) for found in INSTEAD.findall(line)]
    occasions = [*memory.glossary, *map("".join, OCCASION.findall("" if memory.is_followed else memory.disclosure))]
    named = (pattern for each in occasions for pattern in _patterns(each) if " " in pattern or pattern[0] == "-")
    return {*named, *(pattern for each in warned for pattern in _patterns(each))}


def _patterns(text: str) -> Iterator[str]:
    """A command ends where its sentence goes on, or at a placeholder."""
    for command in simple_commands(text.partition(". ")[0].rstrip(".:")):
        given = (word.partition("=")[0] for word in command[:MAX_COMMAND_WORDS])
        kept = list(takewhile(lambda word: ARGUMENT.fullmatch(word) and not PROSE.fullmatch(word), given))
        if kept and (kept[0].startswith("--") or kept[0][0].islower()):
            yield " ".join(kept)
