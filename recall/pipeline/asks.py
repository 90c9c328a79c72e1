"""Cutting a prompt into the few short asks that are looked up, however long it is."""

import heapq
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from django.utils.functional import cached_property  # before Python 3.12, functools' makes all threads share a lock

from memories.index.words import stem, words
from recall.pipeline.pastes import ERROR
from recall.pipeline.vocabulary import Vocabulary

ASK_BYTES = 400
MAX_PARTS = 3
MAX_ERROR_LINES = 2
MAX_MIXED_LINES = 6

NEXT_ASK = re.compile(
    r"(?<=[.!?;])\s+|(?<=[。！？；])|[,，]? (?:and also|and then|also|btw)\b[,:]?|另外|顺便|然后|，还有"
    r"|,? and (?=(?:how|what|which|where|when|why|who)\b)",
    re.IGNORECASE,
)
# In Chinese a comma may part two questions, but more often parts one question from its context.
ASKS_IN_CHINESE = "(?:怎么|如何|什么|哪|多少)"
BETWEEN_QUESTIONS = re.compile(f"({ASKS_IN_CHINESE}[^，。？]{{0,20}})，(?=[^，。？]{{0,12}}{ASKS_IN_CHINESE})")
FILLER = frozenset(
    stem(word)
    for word in """
    ok okay k yes yeah yep no nope sure please pls thanks thank you thx continue proceed go on ahead keep going do it
    that this sounds looks good great fine nice cool perfect lgtm done next again retry wait stop hmm hi hello right got
    好 好的 好吧 行 可以 嗯 嗯嗯 对 是 是的 不 不用 继续 接着 谢谢 收到 明白 没问题 你好 请 吧 了 的 啊 呢
    """.split()  # noqa: SIM905
)


class Source(StrEnum):
    WHOLE = "whole"  # all that was typed
    PART = "part"  # a sentence of it
    LINE = "line"  # an error message in the paste
    MIXED = "mixed"  # what was typed, with the most telling lines of the paste


@dataclass(frozen=True)
class Ask:
    text: str
    source: Source

    @cached_property
    def words(self) -> list[str]:
        return words(self.text)

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Each term, with a word of the prompt that gave it."""
        return {stem(word): word for word in self.words}


def cut_into_asks(
    typed: Sequence[str], pasted: Sequence[str], vocabularies: Sequence[Vocabulary], *, literal: bool = False
) -> list[Ask]:
    """Which pieces are promising depends on the library's words but not on any glossary, so advice never backfires."""
    pieces = (piece for line in typed for piece in NEXT_ASK.split(BETWEEN_QUESTIONS.sub(r"\1？", line)))
    sentences = list(dict.fromkeys(filter(None, map(str.strip, pieces))))
    whole = " ".join(typed)
    asks = [_ask(whole if len(whole.encode()) <= ASK_BYTES else " ".join(sentences), Source.WHOLE)]
    parts = [_ask(sentence, Source.PART) for sentence in sentences] if len(sentences) > 1 else []
    parts = [part for part in parts if len(part.spellings) > 1]
    lines = [_ask(line, Source.LINE) for line in pasted]
    for vocabulary in vocabularies:
        vocabulary.learn(term for ask in (*asks, *parts, *lines) for term in ask.spellings)

    def promise(ask: Ask) -> float:
        stored = max(sum(each.weights[term] for term in ask.spellings if each.counts[term]) for each in vocabularies)
        return stored / math.sqrt(len(ask.spellings) + 5)

    ends = parts[:1] + parts[-1:]  # where people put what they want
    asks += heapq.nlargest(MAX_PARTS, parts, key=lambda part: promise(part) * (2 if part in ends else 1))
    if lines:
        best = heapq.nlargest(
            MAX_MIXED_LINES, lines, key=lambda line: promise(line) * (3 if ERROR.search(line.text) else 1)
        )
        asks += [line for line in best[:MAX_ERROR_LINES] if ERROR.search(line.text)]
        mixed = " ".join(ask.text for ask in (asks[0], *best)).strip()
        asks.append(Ask(mixed.encode()[:ASK_BYTES].decode(errors="ignore"), Source.MIXED))
    first_of_each: dict[str, Ask] = {}
    for ask in asks:
        first_of_each.setdefault(ask.text, ask)
    return [ask for ask in first_of_each.values() if ask.spellings.keys() - (() if literal else FILLER)]


def ask_for_line(line: str, telling: Sequence[str], asks: Sequence[Ask]) -> Ask:
    """One of the asks, if it is that line. A line too long to be an ask is cut down to its telling words."""
    new = _ask(line if len(line.encode()) <= ASK_BYTES else " ".join(telling), Source.LINE)
    return next((ask for ask in asks if ask.text == new.text), new)


def _ask(text: str, source: Source) -> Ask:
    if len(data := text.encode()) > ASK_BYTES:
        text = (data[: ASK_BYTES // 2] + b" " + data[-ASK_BYTES // 2 :]).decode(errors="ignore")
    return Ask(text, source)
