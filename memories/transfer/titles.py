"""Valid titles for any name."""

import hashlib
import re
import unicodedata
from collections.abc import Callable
from functools import cached_property

from memories.models import Node
from memories.uris import Uri, title_words

MAX_TITLE_CHARS = 60
DIGEST_CHARS = 6


def title_for(name: str) -> str:
    """Depends on the name alone."""
    title = "_".join(title_words(name))
    return title if 0 < len(title) <= MAX_TITLE_CHARS else _with_digest(title, name)


def digest(name: str, length: int = DIGEST_CHARS) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:length]


class Titles:
    """Titles in this library. It may hold a name in ASCII, from an import made when titles had to be."""

    def __init__(self, formerly: Callable[[Uri], Uri] = lambda uri: uri) -> None:
        self._formerly = formerly

    def under(self, parent: Uri, name: str) -> str:
        if not name.isascii() and (stored := self._by_digest.get(digest(name))):
            uri = parent.child(_in_ascii(name))
            if uri in stored or self._formerly(uri) in stored:
                return uri.title
        return title_for(name)

    @cached_property
    def _by_digest(self) -> dict[str, set[Uri]]:
        found: dict[str, set[Uri]] = {}
        for node in Node.objects.filter(path__regex=rf"_[0-9a-f]{{{DIGEST_CHARS}}}$").addresses():
            found.setdefault(node.path[-DIGEST_CHARS:], set()).add(node.uri)
        return found


def _in_ascii(name: str) -> str:
    from pypinyin import lazy_pinyin  # its dictionaries take 50 MB, which most processes never need

    decomposed = unicodedata.normalize("NFKD", " ".join(lazy_pinyin(name[:200])))
    spelled = "".join(character for character in decomposed if not unicodedata.combining(character))
    return _with_digest("_".join(re.findall(r"[a-z0-9]+", spelled.lower())), name)


def _with_digest(title: str, name: str) -> str:
    return f"{title[:MAX_TITLE_CHARS].rstrip('_') or 'note'}_{digest(name)}"
