"""Whether a new text says what the old ones said, as far as that shows without a model."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from common.text import clip, one_line
from credentials.spotting import masked
from memories.index.words import terms
from memories.models import Memory
from memories.sentences import sentences_in, wording
from upkeep.dream.flaws import Code, Flaw

LISTED = 8
# Shares of a text's distinct words.
SUSPECT, RUINOUS = 0.25, 0.5
FREE_NEW_WORDS = 8  # a parent's new summary, or the joints of a merge

LIST_NUMBER = re.compile(r"^ *\d{1,2}[.)] ", re.MULTILINE)
CODE_SPAN = re.compile(r"(?<!`)`([^`\n]{1,200})`(?!`)")
TOKEN = re.compile(r"</?[a-zA-Z]\w*|[\w$~./@-]*\w", re.ASCII)
EXACT = re.compile(r"[\d_$@/<]|\w\.\w|^\.\w|^--?[a-zA-Z]|[a-z][A-Z]")
PROSE = frozenset(["e.g", "i.e", "and/or"])
NEGATION = re.compile(r"\b(?:not|no|never|cannot|without|avoid)\b|n['’]t\b|不|禁止|别|勿|没", re.IGNORECASE)


def facts_in(text: str) -> set[str]:
    """Numbers, identifiers, paths, addresses, flags and tags: what is either copied exactly or wrong."""
    text = LIST_NUMBER.sub("", unicodedata.normalize("NFKC", text)).replace("...", " ")
    return {token for token in TOKEN.findall(text) if EXACT.search(token)} - PROSE


def compare(before: Sequence[Memory], after: Sequence[Memory]) -> Iterator[Flaw]:
    """A merge may have to drop one side of a contradiction, or a translation. No other change may drop anything."""
    old, new = ("\n".join(memory.content for memory in side) for side in (before, after))
    known = "\n".join([old, *(f"{memory.uri.title}\n{memory.disclosure}" for memory in before)])
    if invented := _absent(new, known):
        yield Flaw(Code.INVENTS, invented, fatal=True)
    elif invented := _absent("\n".join(memory.disclosure for memory in after), known):
        yield Flaw(Code.INVENTS, invented)
    if dropped := _absent(old, new):
        yield Flaw(Code.DROPS, dropped, fatal=len(before) == 1)

    words = set(terms(new))
    lost = [len(own - words) / len(own) for memory in before if (own := set(terms(memory.content)))]
    if lost and max(lost) > SUSPECT:
        yield Flaw(Code.LOSES_WORDS, fatal=min(lost) > RUINOUS)
    added = len(words - set(terms(known)))
    if added > max(FREE_NEW_WORDS, SUSPECT * len(words)):
        yield Flaw(Code.ADDS_WORDS, fatal=added > RUINOUS * len(words))

    negations = {len(NEGATION.findall(memory.content)) for memory in before}
    now = len(NEGATION.findall(new))
    if not max(negations) <= now <= len(NEGATION.findall(old)) or (now and not min(negations)):
        yield Flaw(Code.NEGATION)


def left_out(before: Sequence[Memory], after: Sequence[Memory]) -> Iterator[Flaw]:
    """A split only moves sentences, so each must be in a part. A merge or a rewrite may put one in other words."""
    parts = [
        wording(text)
        for memory in after
        for text in (memory.content, memory.disclosure, memory.uri.title.replace("_", " "))
    ]
    words = set(terms(after[0].content))
    for sentence in dict.fromkeys(sentence for memory in before for sentence in sentences_in(memory.content)):
        own, sought = set(terms(sentence)), wording(sentence)
        reworded = len(after) == 1 and len(own - words) <= RUINOUS * len(own)
        if not reworded and not any(sought in part for part in parts):
            yield Flaw(Code.LEAVES_OUT, masked(sentence))


def _absent(text: str, other: str) -> str:
    """The facts and the quoted code of one text that the other lacks, listed for a message."""
    flat = one_line(other)
    spans = {span for span in map(one_line, CODE_SPAN.findall(text)) if span not in flat}
    absent = sorted(facts_in(masked(text)) - facts_in(other) | set(map(masked, spans)))
    return ", ".join([f"`{clip(fact, 60)}`" for fact in absent[:LISTED]] + ["…"] * (len(absent) > LISTED))
