"""From text to terms. Memories and prompts go through the same function, so no text extension is needed."""

import re
import threading
import unicodedata
import warnings
from functools import cache, lru_cache
from typing import Any

import opencc
import Stemmer
from click import unstyle

from memories.index import scripts
from memories.index.packed import Frequencies

HAN = re.compile(r"[\u3400-\u9fff]")
LETTER_OR_DIGIT = rf"[^\W_\u3400-\u9fff{scripts.LETTERS}]"
ALPHANUMERIC = rf"{LETTER_OR_DIGIT}+(?:[{scripts.MARKS}]{LETTER_OR_DIGIT}*)*"
TOKEN = re.compile(
    r"[\u3400-\u9fff]{1,200}"  # jieba's time grows with the square of an unbroken run
    r"|(?<![A-Za-z0-9_-])-[A-Za-z]{1,2}(?![A-Za-z0-9-])"  # a short flag: push -f
    rf"|{ALPHANUMERIC}(?:[._/-]+{ALPHANUMERIC})*(?:\+\+|#(?![A-Za-z0-9]))?"  # a word, identifier or path; C++, C#
    rf"|(?=[{scripts.LETTERS}])(?:{scripts.RUN})"
)
JOINT = re.compile(r"[._/-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
APOSTROPHE = re.compile(r"(?<=[A-Za-z])['’](?:[sS]\b|(?=[A-Za-z]))")
PIECE_CHARS = 500
MAX_WORD_CHARS = 100  # anything longer is data, such as base64

_simplifier = opencc.OpenCC("t2s")
_stemmer, _stemmer_lock = Stemmer.Stemmer("english", 0), threading.Lock()


def normalize(text: str) -> str:
    """Full-width forms become ASCII, and Traditional Chinese Simplified."""
    # In pieces, since ordering a long run of combining marks takes time in its square.
    pieces = (unicodedata.normalize("NFKC", text[at : at + PIECE_CHARS]) for at in range(0, len(text), PIECE_CHARS))
    text = APOSTROPHE.sub("", unstyle("".join(pieces)))
    return _simplifier.convert(text) if HAN.search(text) else text


def words(text: str) -> list[str]:
    """Lowercase, unstemmed and in order. An identifier, path or code gives itself and then its parts."""
    found: list[str] = []
    for token in TOKEN.findall(normalize(text)):
        if HAN.match(token):
            found += _segmented(token)
            continue
        if scripts.LETTER.match(token):
            found += scripts.pieces(token)
            continue
        parts = [token] if token[0] == "-" else JOINT.split(token)
        if len(parts) > 1:  # maxRetries, max_retries and max-retries are one word
            found.append("_".join(parts).lower())
        found += [part.lower() for part in parts]
    return [word for word in found if len(word) <= MAX_WORD_CHARS]


# A write cuts its text for the postings and again for the advice, and a long prompt for its asks and its quotes.
@lru_cache(maxsize=2000)
def _segmented(run: str) -> tuple[str, ...]:
    return tuple(segmenter().cut_for_search(run))


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    if not word.isalpha():
        return word
    with _stemmer_lock:  # a stemmer keeps state while it works
        return str(_stemmer.stemWord(word))


def terms(text: str) -> list[str]:
    return [stem(word) for word in words(text)]


def squeezed(text: str) -> str:
    """For finding a Chinese phrase wherever jieba happens to cut."""
    return "".join(normalize(text).lower().split())


@cache
def segmenter() -> Any:
    with warnings.catch_warnings(action="ignore"):  # about jieba's own source, under newer Pythons
        import jieba

    tokenizer = jieba.Tokenizer()
    # jieba's `initialize` would trust a cache file in the shared temporary folder, and loads it no faster than this.
    with tokenizer.get_dict_file() as lines:
        tokenizer.FREQ = Frequencies(lines)
    tokenizer.total = tokenizer.FREQ.total
    tokenizer.initialized = True
    return tokenizer
