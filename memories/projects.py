"""Which project a name stands for. A project is a top-level memory in the `project` domain, with its subtree."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from memories.index.edition import fetch_of_edition
from memories.index.words import JOINT
from memories.uris import MAX_URI_CHARS, PROJECT_DOMAIN, Uri, title_words

MAX_NAME_PARTS = 12
# Nothing in a project is personal.
STORED_SQL = f"select path from memories_node where domain = '{PROJECT_DOMAIN}' and path = any(%(titles)b::text[])"
ACCENT = re.compile("[\u0300-\u036f]")


def project_of(uri: Uri) -> str:
    return uri.path.partition("/")[0] if uri.domain == PROJECT_DOMAIN else ""


def spellings_of(name: str) -> list[str]:
    """The titles that a folder's name, a repository's name or a URI may have: MyShop may be myshop or my_shop."""
    top = unquote(_top(name))  # a remote's URL may escape it
    texts = [top, " ".join(JOINT.split(top))]
    if (plain := ACCENT.sub("", unicodedata.normalize("NFD", top))).isascii():  # café may be cafe
        texts.append(plain)
    return _joined(map(title_words, texts))


def _ascii_spellings_of(name: str) -> list[str]:
    """A project stored when titles had to be ASCII has lost its other letters. Several names may give one title."""
    top = _top(name)
    return _joined(re.findall(r"[a-z0-9]+", text.lower()) for text in (top, " ".join(JOINT.split(top))))


def _top(name: str) -> str:
    return name.removeprefix(f"{PROJECT_DOMAIN}://").partition("/")[0][:MAX_URI_CHARS]


def _joined(parts: Iterable[list[str]]) -> list[str]:
    return list(dict.fromkeys("_".join(words[:MAX_NAME_PARTS]) for words in parts if words))


def project_at_hand(names: Sequence[str], *, whole_names: bool = False) -> list[str]:
    """The stored titles of the first name that has any, so the names come in order of authority.

    A name that matches none says nothing: the project may be stored under another.
    """
    choices = [spellings_of(name) for name in names]
    if not whole_names:  # a second checkout of my_shop may be my_shop_hotfix
        choices += [[start] for titles in choices for title in titles for start in _starts(title)]
        choices += map(_ascii_spellings_of, names)
    if not (wanted := [title for titles in choices for title in titles]):
        return []
    stored = {title for (title,) in fetch_of_edition(STORED_SQL, {"titles": wanted})}
    return next(filter(None, (sorted(stored.intersection(titles)) for titles in choices)), [])


def _starts(title: str) -> list[str]:
    """Longest first."""
    return [title.rsplit("_", dropped)[0] for dropped in range(1, title.count("_") + 1)]
