"""Terms for scripts in which spaces do not part the words: they have none, or attach particles.

No dictionary is needed. Overlapping pairs of syllables match a word wherever it stands, as in Lucene's CJK analyser.
"""

import re
import unicodedata
from itertools import pairwise

# `\w` leaves out combining marks. Those that only style a symbol or an emoji are no part of a word.
MARKS = "".join(
    mark for mark in map(chr, [*range(0x300, 0x20D0), *range(0x2100, 0xFE00)]) if unicodedata.category(mark)[0] == "M"
)
HIRAGANA = "\u3041-\u309f"
KATAKANA = "\u30a1-\u30ff\u31f0-\u31ff"
HANGUL = "\uac00-\ud7a3"
# Thai, Lao, Tibetan, Myanmar, Khmer, the Tai scripts, Balinese, Yi and Javanese.
UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\u1b00-\u1b7f\ua000-\ua48f\ua980-\ua9df"
SYLLABIC = "\u0900-\u0dff\u1200-\u137f"  # those of India and Sri Lanka, and Ethiopic
ABJADS = "\u05d0-\u05f2\u0620-\u06ff\u0750-\u077f"  # Hebrew and Arabic
SCRIPTS = (HIRAGANA, KATAKANA, HANGUL, UNSPACED, SYLLABIC, ABJADS)
LETTERS = "".join(SCRIPTS)

# A run ends where its script does, which frees the "Notion" of "Notion에".
RUN = "|".join(rf"(?:(?=\w)[{script}][{MARKS}]*)+" for script in SCRIPTS)
LETTER = re.compile(f"[{LETTERS}]")
SYLLABLE = re.compile(f".[{MARKS}]*")
IS_HIRAGANA, IS_HANGUL, IS_UNSPACED, IS_ABJAD = (
    re.compile(f"[{script}]").match for script in (HIRAGANA, HANGUL, UNSPACED, ABJADS)
)

# Particles, and the commonest forms of "do", "become" and "be", which make a verb of a noun.
KOREAN_ENDING = re.compile(
    "(?:에서|에게|한테|으로|부터|까지|처럼|보다|마다|이나|이랑|이다|입니다|합니다|됩니다|습니다|하세요|해주세요|하나요|인가요"
    "|한다|된다|했다|하다|해요|해줘|해야|하고|하는|하면|하기|[은는이가을를에의와과도만로랑들할해])$"
)
MAX_KOREAN_ENDINGS = 3
VOWEL_POINTS = re.compile(f"[{MARKS}\u0640]")  # most writers leave them out; the last only stretches a word
# "And", then "in", "to", "as" or "from", and "the". The word itself may begin with the same letters.
PROCLITICS = re.compile("([وف])?([بكل])?(ال|(?<=ل)ل)?(?=[\u0620-\u077f]{3})|(ו)?(ש)?([בכלמ])?(ה)?(?=[א-ת]{3})")

# How common a piece is taken to be, on the Zipf scale. A Thai letter, or any in hiragana, says least.
GRAMMAR_ZIPF, LETTERS_ZIPF, SYLLABLES_ZIPF = 6.0, 5.5, 4.5


def pieces(run: str) -> list[str]:
    """The word, where its bounds are known, and then what it shares with its other forms."""
    if IS_ABJAD(run):
        return _without_proclitics(VOWEL_POINTS.sub("", run))
    if IS_HIRAGANA(run) or IS_UNSPACED(run):
        return _pairs(run) or [run]
    return list(dict.fromkeys(_korean(run) if IS_HANGUL(run) else [run, *_pairs(run)]))


def piece_zipf(term: str) -> float | None:
    """Many words share a piece, so it must not count as a rare word. None for any other term."""
    if not LETTER.match(term):
        return None
    syllables = len(SYLLABLE.findall(term))
    if syllables == 1 or IS_HIRAGANA(term):
        return GRAMMAR_ZIPF if IS_HIRAGANA(term) else LETTERS_ZIPF
    if syllables == 2:
        return LETTERS_ZIPF if IS_UNSPACED(term) or IS_ABJAD(term) else SYLLABLES_ZIPF
    return None


def _pairs(run: str) -> list[str]:
    return [first + second for first, second in pairwise(SYLLABLE.findall(run))]


def _korean(word: str) -> list[str]:
    for _ in range(MAX_KOREAN_ENDINGS):
        if not (ending := KOREAN_ENDING.search(word)):
            break
        if ending.start() == 0:  # it was attached to a word in another script
            return []
        if ending.start() == 1:  # 책을 is 책 with a particle, but 회의 is one word
            return [word, word[0]]
        word = word[: ending.start()]
    return [word, *_pairs(word)]


def _without_proclitics(word: str) -> list[str]:
    found = PROCLITICS.match(word)
    ends = [end for _, end in found.regs[1:] if end > 0] if found else []
    return [word[start:] for start in (0, *ends) if word]
