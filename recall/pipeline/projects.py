"""The project at hand. A project is a top-level memory in the `project` domain, with its subtree."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from itertools import chain

from memories.index.retrieval import Hit
from memories.index.words import JOINT, stem
from memories.models import Node
from memories.uris import PROJECT_DOMAIN, Uri

MAX_NAME_PARTS = 12


class Standing(Enum):
    NEUTRAL = auto()  # in no project, or no project is at hand
    FAVOURED = auto()
    SET_ASIDE = auto()  # in the project at hand, while the prompt names another
    FOREIGN = auto()


def existing_projects(names: Sequence[str], *, whole_names: bool = False) -> list[str]:
    """The titles of the projects that these folder names, repository names or URIs stand for.

    A name that matches none says nothing: the project may be stored under another.
    """
    spellings = []
    for name in names:
        top = name.removeprefix(f"{PROJECT_DOMAIN}://").partition("/")[0]
        # MyShop may be myshop or my_shop, and a second checkout of it my_shop_hotfix.
        for parts in (re.findall(r"[a-z0-9]+", text.lower()) for text in (top, " ".join(JOINT.split(top)))):
            spellings.append(["_".join(parts[:count]) for count in range(min(len(parts), MAX_NAME_PARTS), 0, -1)])
    if not spellings:
        return []
    stored = set(Node.objects.filter(domain=PROJECT_DOMAIN, path__any=chain(*spellings)).values_list("path", flat=True))
    exact = {titles[0] for titles in spellings if titles and titles[0] in stored}
    return sorted(
        exact
        if exact or whole_names
        else {next((title for title in titles if title in stored), "") for titles in spellings} - {""}
    )


def project_of(uri: Uri) -> str:
    return uri.path.partition("/")[0] if uri.domain == PROJECT_DOMAIN else ""


def standings(hits: Iterable[Hit], at_hand: Sequence[str], prompt_terms: set[str]) -> dict[Uri, Standing]:
    """A project that the prompt names is favoured instead of the one at hand.

    Or as well, if the one at hand uses that word too: "the Stripe API" does not name a project called `api`.
    """
    titled = [(hit, title) for hit in hits if at_hand and (title := project_of(hit.uri))]
    terms_of = {title: set(map(stem, title.split("_"))) for _, title in titled}
    named = {title for title, terms in terms_of.items() if terms <= prompt_terms}
    own_words = any(terms_of[name] <= hit.terms.text for hit, title in titled if title in at_hand for name in named)
    own = Standing.SET_ASIDE if named and not own_words else Standing.FAVOURED
    by_title = dict.fromkeys(at_hand, own) | dict.fromkeys(named, Standing.FAVOURED)
    return {hit.uri: by_title.get(title, Standing.FOREIGN) for hit, title in titled}
