"""The project at hand. A project is a top-level memory in the `project` domain, with its subtree."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto

from memories.index.words import JOINT, stem
from memories.models import Node
from memories.uris import PROJECT_DOMAIN, Uri


class Standing(Enum):
    NEUTRAL = auto()  # in no project, or no project is at hand
    FAVOURED = auto()
    SET_ASIDE = auto()  # in the project at hand, while the prompt names another
    FOREIGN = auto()


def existing_projects(names: Sequence[str]) -> list[str]:
    """The titles of the projects that these folder names, repository names or URIs stand for.

    A name that matches none says nothing: the project may be stored under another.
    """
    titles = set()
    for name in names:
        top = name.removeprefix(f"{PROJECT_DOMAIN}://").partition("/")[0]
        for spelling in (top, " ".join(JOINT.split(top))):  # MyShop may be myshop or my_shop
            titles.add("_".join(re.findall(r"[a-z0-9]+", spelling.lower())))
    if not titles:
        return []
    return list(Node.objects.filter(domain=PROJECT_DOMAIN, path__any=titles).values_list("path", flat=True))


def standings(uris: Iterable[Uri], at_hand: Sequence[str], prompt_terms: set[str]) -> dict[Uri, Standing]:
    """A project that the prompt names is favoured instead of the one at hand."""
    projects = {uri: uri.path.partition("/")[0] for uri in uris if at_hand and uri.domain == PROJECT_DOMAIN}
    named = {title for title in projects.values() if prompt_terms.issuperset(map(stem, title.split("_")))}
    by_title = dict.fromkeys(at_hand, Standing.SET_ASIDE) | dict.fromkeys(named or at_hand, Standing.FAVOURED)
    return {uri: by_title.get(title, Standing.FOREIGN) for uri, title in projects.items()}
