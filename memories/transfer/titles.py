"""Valid titles for any name."""

import hashlib
import re
import unicodedata

from memories.uris import TITLE

MAX_TITLE_CHARS = 60


def title_for(name: str) -> str:
    """Depends on the name alone. Where spelling it in ASCII loses something, a digest keeps homophones apart."""
    if TITLE.fullmatch(name) and len(name) <= MAX_TITLE_CHARS:
        return name
    spelled = name
    if not name.isascii():
        from pypinyin import lazy_pinyin  # its dictionaries take 50 MB, which most processes never need

        decomposed = unicodedata.normalize("NFKD", " ".join(lazy_pinyin(name[:200])))
        spelled = "".join(character for character in decomposed if not unicodedata.combining(character))
    title = "_".join(re.findall(r"[a-z0-9]+", spelled.lower()))
    if name.isascii() and 0 < len(title) <= MAX_TITLE_CHARS:
        return title
    return f"{title[:MAX_TITLE_CHARS].rstrip('_') or 'note'}_{digest(name)}"


def digest(name: str, length: int = 6) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:length]
