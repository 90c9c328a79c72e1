"""Cutting a shell script into words and operators. It is read by hand, since most commands then need no `re`."""

QUOTES = "'\"`"
ENDS_OF_WORD = ";&|<>()"
# In both lists the longer of two that begin alike comes first.
REDIRECTIONS = ("<<<", "<<-", "<<", ">>", ">|", *(f"{way}&{to}" for way in "<>" for to in "0123456789-"), "<", ">")
OPERATORS = ("&>>", "&>", "&&", "||", "|&", "|", ";", "&", "(", ")", "\n")


def tokens_of(script: str) -> list[str]:
    """Words keep their quotes, and comments are left out."""
    tokens, at = [], 0
    while at < len(script):
        if script[at] == "#":
            at = end if (end := script.find("\n", at)) >= 0 else len(script)
        elif (end := _operator_end(script, at) or _word_end(script, at)) > at:
            tokens.append(script[at:end])
            at = end
        else:
            at += 1
    return tokens


def _word_end(script: str, at: int) -> int:
    while at < len(script) and not (script[at].isspace() or script[at] in ENDS_OF_WORD):
        at = _closing(script, at) + 1
    return at


def unquoted(word: str) -> str:
    """Without its outermost quotes and escapes."""
    pieces, at = [], 0
    while at < len(word):
        at += word.startswith("$'", at)
        sign, end = word[at], _closing(word, at)
        inside = word[at + 1 : end]
        if sign == "'":
            pieces.append(inside)
        elif sign == '"':
            pieces.append("\\".join(part.replace('\\"', '"') for part in inside.split("\\\\")))
        elif sign == "`":
            pieces.append(inside and f"({inside})")
        else:
            pieces.append(word[end : end + 1] or sign)
        at = end + 1
    return "".join(pieces)


def _operator_end(script: str, at: int) -> int:
    """0 if none begins here. A redirection may follow the number of a stream."""
    for signs, start in ((REDIRECTIONS, at + script[at].isdecimal()), (OPERATORS, at)):
        if script.startswith(signs, start):
            return start + next(len(sign) for sign in signs if script.startswith(sign, start))
    return 0


def _closing(text: str, at: int) -> int:
    """The last place of the quotation, the escape or the plain character that begins here. It may be past the end."""
    if (sign := text[at]) not in QUOTES:
        return at + (sign == "\\")
    at += 1
    while at < len(text) and text[at] != sign:
        at += 2 if sign == '"' and text[at] == "\\" else 1
    return at
