"""Finding the sentences that a change would leave nowhere."""

import re
from collections.abc import Iterable

from common.text import one_line
from memories.index.views import SENTENCE_END

WORD = re.compile(r"\w+")
LIST_NUMBER = re.compile(r"\d{1,2}\.")
MAX_SOUGHT_BY_WORDS = 100  # for more sentences, cutting up every text is the quicker


def sentences_in(text: str) -> list[str]:
    """A line also ends one. A list's number or a rule is none."""
    pieces = map(one_line, SENTENCE_END.split(text))
    return [piece for piece in pieces if WORD.search(piece) and not LIST_NUMBER.fullmatch(piece)]


def wording(text: str) -> str:
    """Only its words, so that it can be found again with other markup, case or line breaks."""
    return f" {' '.join(WORD.findall(text.casefold()))} "


def missing_from(texts: Iterable[str], sentences: Iterable[str]) -> list[str]:
    """Those that are no sentence of any text. It stops reading the texts once it has found them all."""
    missing = {sentence: sorted(sentence.split(), key=len, reverse=True) for sentence in sentences}
    for text in texts if missing else ():
        if len(missing) <= MAX_SOUGHT_BY_WORDS and not any(
            all(word in text for word in words) for words in missing.values()
        ):
            continue
        for sentence in sentences_in(text):
            missing.pop(sentence, None)
        if not missing:
            break
    return list(missing)
