"""Spotting credentials in text. Hashes, UUIDs and placeholders are not among them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

MASK = "[masked]"
VALUE = r"(?P<secret>[^\s\"'`,;，。；]{6,300})"

# Their form alone gives these away.
SELF_EVIDENT = {
    "private key": r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?P<secret>(?:\s|\\n){0,4}[A-Za-z0-9+/]{30}[\w+/=\s\\]*)",
    "API key": r"(?<![A-Za-z0-9_-])(?P<secret>A[KS]IA[A-Z0-9]{16}|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}"
    r"|glpat-[\w-]{20,}|xox[abeprs]-\d[\w-]{20,}|AIza[\w-]{35}|[rs]k_live_[A-Za-z0-9]{20,}|(?:hf|npm)_[A-Za-z0-9]{34,}"
    r"|sk-(?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Za-z0-9]{16})[\w-]{30,}|lore_(?=[\w-]{0,42}[A-Z])[\w-]{43}"
    r"|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,})",
}
# These are known by what stands before them, so the value must look like one too.
INTRODUCED = {
    "password": r"(?i:password|passwd|passphrase|_pwd|_pass|secret|token|(?:api|access|secret|private)[_-]?key)"
    rf"[\"']?[ \t]{{0,3}}[=:][ \t]{{0,3}}[\"']?{VALUE}",
    "password in Chinese": r"(?:密码|密钥|口令)[ \t]?[是为:：=][ \t]?(?P<secret>[!-~]{6,300})",
    "password in a URL": r"://[^\s:/@]{0,100}:(?P<secret>[^\s@/]{6,300})@",
    "bearer token": r"\bBearer (?P<secret>[\w.~+/=-]{20,})",
}
PATTERNS = [(kind, re.compile(pattern, re.ASCII)) for kind, pattern in (SELF_EVIDENT | INTRODUCED).items()]
PLACEHOLDER = re.compile(
    r"^[$<{%\[(/~]|[(\[]|xxx|\*\*\*|\.\.\.|…|://|your|example|change_?-?me|placeholder|redacted|dummy"
    r"|^[a-z_]\w*(\.[a-z_]\w*)+$|^(?-i:[A-Z][A-Z0-9]*(_[A-Z0-9]+)+)$",  # an attribute, or a variable's name
    re.IGNORECASE,
)
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


class Credential(NamedTuple):
    start: int
    end: int
    kind: str
    unmistakable: bool


def credentials_in(text: str) -> Iterator[Credential]:
    for kind, pattern in PATTERNS:
        for match in pattern.finditer(text):
            value = match["secret"]
            if kind in SELF_EVIDENT:
                if not re.search("EXAMPLE|xxxxx|XXXXX", value):
                    yield Credential(*match.span("secret"), kind, True)
            elif not PLACEHOLDER.search(value):
                mixed = len(value) >= 8 and value.isascii() and re.search(r"\d", value) and re.search("[A-Za-z]", value)
                yield Credential(*match.span("secret"), kind, bool(mixed) and not UUID.fullmatch(value))


def masked(text: str) -> str:
    """Doubtful ones too: a masked word costs a prompt little."""
    return with_masks(text, credentials_in(text))


def with_masks(text: str, credentials: Iterable[Credential]) -> str:
    pieces, done = [], 0
    for start, end, *_ in sorted(credentials):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])
