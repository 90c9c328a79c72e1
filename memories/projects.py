"""Which project a name stands for. A project is a top-level memory in the `project` domain, with its subtree."""

import re
from collections.abc import Sequence

from memories.index.words import JOINT
from memories.models import Node
from memories.uris import PROJECT_DOMAIN, Uri

MAX_NAME_PARTS = 12


def project_of(uri: Uri) -> str:
    return uri.path.partition("/")[0] if uri.domain == PROJECT_DOMAIN else ""


def spellings_of(name: str) -> list[str]:
    """The titles that a folder's name, a repository's name or a URI may have: MyShop may be myshop or my_shop."""
    top = name.removeprefix(f"{PROJECT_DOMAIN}://").partition("/")[0]
    parts = (re.findall(r"[a-z0-9]+", text.lower()) for text in (top, " ".join(JOINT.split(top))))
    return list(dict.fromkeys("_".join(words[:MAX_NAME_PARTS]) for words in parts if words))


def project_at_hand(names: Sequence[str], *, whole_names: bool = False) -> list[str]:
    """The stored titles of the first name that has any, so the names come in order of authority.

    A name that matches none says nothing: the project may be stored under another.
    """
    choices = [spellings_of(name) for name in names]
    if not whole_names:  # a second checkout of my_shop may be my_shop_hotfix
        choices += [[start] for titles in choices for title in titles for start in _starts(title)]
    if not (wanted := [title for titles in choices for title in titles]):
        return []
    stored = set(Node.objects.filter(domain=PROJECT_DOMAIN, path__any=wanted).values_list("path", flat=True))
    return next(filter(None, (sorted(stored.intersection(titles)) for titles in choices)), [])


def _starts(title: str) -> list[str]:
    """Longest first."""
    return [title.rsplit("_", dropped)[0] for dropped in range(1, title.count("_") + 1)]
