"""What a shell command gives away. In doubt it says less: a lost word costs a recall, and a sent one may be a leak."""

from __future__ import annotations

from itertools import pairwise, takewhile

from client.hook.words import tokens_of, unquoted
from common.patterns import Pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

LEFT_OUT = "…"
MAX_NESTING = 4
MAX_SOURCE_CHARS = 50_000
HEREDOC = Pattern(r"""(?<!<)<<[-~]?[ \t]*+((?:[^\s;&|<>()]++))""", "<<")
# As JSON and the lists of most languages begin.
STRUCTURE = Pattern(r"[{\[].?[\"']", "{", "[")
PIPES = ("|", "|&")
SEPARATORS = (*PIPES, "&&", "||", ";", "&", "(", ")", "\n")
SHELLS = ("sh", "bash", "zsh", "dash", "fish", "powershell", "pwsh")
# They print the files that they are given, and otherwise what is piped to them.
PRINTERS = {
    *("cat", "tac", "bat", "batcat", "zcat", "bzcat", "xzcat", "zstdcat", "head", "tail", "less", "more", "nl", "pr"),
    *("od", "xxd", "hexdump", "strings", "base64", "base32", "dd", "rev", "fold", "expand", "column", "iconv"),
    *("cut", "sort", "uniq", "shuf", "paste", "comm", "diff", "sdiff", "colordiff", "xmllint", "get-content"),
}
# The same, after a pattern or a script.
SEARCHERS = {"grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack", "sed", "awk", "gawk", "jq", "yq", "select-string"}
VERSION_CONTROL = {"git", "hg", "jj", "svn", "gh"}
PRINTING_SUBCOMMANDS = {"show", "diff", "blame", "annotate", "grep", "log", "cat-file", "format-patch", "-p", "--patch"}
MESSAGE_FLAGS = ("-m", "-am", "--message", "--title", "--body")
# Their arguments are text that may be on its way into a file.
WRITERS = {"echo", "printf", "sed", "awk", "gawk", "perl", "jq", "yq", "apply_patch", "set-content", "add-content"}
# Inline code that reads a file, and options that turn a program into a printer.
READING_CODE = Pattern(
    r"(?i)\bopen ?\(|\bread_?(?:text|bytes|file|lines|all)|\bfile\.read|file_get_contents|/dev/stdout"
    r"|\b(?:perl|ruby) -\w?[np]|\b(?:g?unzip|gzip|bzip2|xz|zstd) -\w?[cp]|\btar -?\w{0,4}o|--to-stdout",
    *("open(", "open (", "read_", "readtext", "readbytes", "readfile", "readlines", "readall", "file.read"),
    *("file_get_contents", "stdout", "perl -", "ruby -", "zip -", "bzip2 -", "xz -", "zstd -", "tar "),
)


class Command:
    def __init__(self, source: str) -> None:
        self.source = source
        script, self.heredocs = _without_heredocs(source[:MAX_SOURCE_CHARS])
        tokens = tokens_of(script.replace("\\\n", " "))
        # Each simple command, with the separator before it.
        self.stages: list[tuple[str, list[str]]] = [("", [])]
        for token in tokens:
            if token not in SEPARATORS:
                self.stages[-1][1].append(token)
            elif token != "\n" or self.stages[-1][1]:
                self.stages.append((token, []))

    @property
    def words(self) -> list[str]:
        return [unquoted(word) for _, words in self.stages for word in words]

    @property
    def texts(self) -> list[str]:
        return [*self.heredocs, *(unquoted(word) for _, words in self.stages for word in words if _is_text(word))]

    @property
    def hides_status(self) -> bool:
        """Whether it can end well though a program in it failed, as `make | tail` does."""
        return any(separator in (*PIPES, "||", ";", "\n") and words for separator, words in self.stages)

    def outline(self, depth: int = 0) -> str:
        """Its programs and their plain arguments, with no heredoc, no quoted text and no inline code."""
        parts = []
        for separator, words in self.stages:
            parts += [separator.replace("\n", ";"), *_plain_words(words, depth)]
        return " ".join(filter(None, parts)).strip("; ")

    def prints_files(self, depth: int = 0) -> bool:
        """Any word may be a program, and any quoted text a script, since there is no end to the wrappers."""
        if depth > MAX_NESTING or len(self.source) > MAX_SOURCE_CHARS:
            return True
        if READING_CODE.search(self.source):
            return True
        if any(_stage_prints(words, separator in PIPES) for separator, words in self.stages):
            return True
        prose = self._messages()
        return any(Command(text).prints_files(depth + 1) for text in self.texts if text not in prose)

    def _messages(self) -> set[str]:
        """Of a commit or a pull request, where "more" and "<name>" are only words."""
        given = [
            word
            for _, words in self.stages
            if VERSION_CONTROL.intersection(words[:1])
            for flag, word in pairwise(words)
            if flag in MESSAGE_FLAGS
        ]
        messages = {unquoted(word) for word in given if word.startswith("'") or not ("$(" in word or "`" in word)}
        are_all_messages = len(self.heredocs) == sum("$(cat <<" in word for word in given)
        return messages.union(self.heredocs if are_all_messages else ())


def _without_heredocs(source: str) -> tuple[str, list[str]]:
    script, bodies, lines = [], [], iter(source.replace("\r\n", "\n").split("\n"))
    for line in lines:
        script.append(line)
        for delimiter in HEREDOC.findall(line):
            body, end = [], "".join(sign for sign in delimiter if sign not in "'\"\\")
            while (inner := next(lines, end)).lstrip("\t") != end:
                body.append(inner)
            bodies.append("\n".join(body))
    return "\n".join(script), bodies


def _plain_words(words: list[str], depth: int) -> Iterator[str]:
    is_writing = is_shell = False
    for before, word in pairwise(["", *words]):
        if is_shell and _is_text(word) and _takes_script(before) and depth < MAX_NESTING:
            yield Command(unquoted(word)).outline(depth + 1)
        elif _is_redirection(word) or (">" in before and _is_redirection(before) and not _is_text(word)):
            yield word
        elif before == "<<<" or _is_text(word) or (is_writing and not (len(word) == 2 and _flags(word))):
            yield LEFT_OUT
        else:
            yield word
        is_writing |= _program(word) in WRITERS
        is_shell |= _program(word) in SHELLS


def _stage_prints(words: list[str], is_piped: bool) -> bool:
    pairs = list(pairwise(["", *words]))
    if any(before in ("<", "0<") and word != "/dev/null" for before, word in pairs):
        return True
    own = [word for before, word in pairs if not _is_redirection(word) and not _takes_target(before)]
    names = [_program(word) for word in own]
    if VERSION_CONTROL.intersection(names) and PRINTING_SUBCOMMANDS.intersection(own):
        return True
    if "curl" in names and any("file:" in word for word in own):
        return True
    place = next((place for place, name in enumerate(names) if name in PRINTERS or name in SEARCHERS), None)
    if place is None:
        return False
    if {"xargs", "parallel"}.intersection(names):
        return True
    operands = [
        word
        for before, word in pairwise(own[place:])
        if not word.startswith("-") and not (before.startswith("-") and word.lstrip("+").isdecimal())
    ]
    if names[place] in PRINTERS:
        return bool(operands)
    is_recursive = "grep" in names[place] and any(map(_widens_search, own))
    return not is_piped or is_recursive or len(operands) > 1


def _flags(word: str) -> str:
    """The letters of an option such as `-rn`."""
    return "".join(takewhile(lambda sign: sign.isalnum() or sign == "_", word[1:])) if word.startswith("-") else ""


def _takes_script(word: str) -> bool:
    return word == "-Command" or (word.endswith("c") and _flags(word) == word[1:] != "")


def _widens_search(word: str) -> bool:
    """Whether it has `grep` read folders, or take its patterns so that any operand is a file."""
    return not set(_flags(word)).isdisjoint("rRef") or word.startswith(("--rec", "--reg", "--der"))


def _is_redirection(word: str) -> bool:
    return word.lstrip("0123456789&").startswith(("<", ">"))


def _takes_target(word: str) -> bool:
    return _is_redirection(word) and "&" not in word[1:]


def _is_text(word: str) -> bool:
    """More than a name, a path or an option."""
    return any(sign.isspace() or sign in "(;`" for sign in word) or "\\n" in word or bool(STRUCTURE.search(word))


def _program(word: str) -> str:
    return unquoted(word).rpartition("/")[2].lower().removesuffix(".exe")
