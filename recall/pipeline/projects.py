"""How each candidate stands to the project at hand."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto

from memories.index.retrieval import Hit
from memories.index.words import stem
from memories.projects import project_of


class Standing(Enum):
    """A memory has none if it is in no project, or no project is at hand."""

    FAVOURED = auto()
    SET_ASIDE = auto()  # in the project at hand, while the prompt names another
    FOREIGN = auto()


def standings(hits: Iterable[Hit], at_hand: Sequence[str], prompt_terms: set[str]) -> dict[int, Standing]:
    """By node id. A project that the prompt names is favoured instead of the one at hand.

    Or as well, if the one at hand uses that word too: "the Stripe API" does not name a project called `api`.
    """
    titled = [(hit, title) for hit in hits if at_hand and (title := project_of(hit.uri))]
    if not titled:
        return {}
    terms_of = {title: set(map(stem, title.split("_"))) for _, title in titled}
    named = {title for title, terms in terms_of.items() if terms <= prompt_terms}
    own_words = any(terms_of[name] <= hit.terms.text() for hit, title in titled if title in at_hand for name in named)
    own = Standing.SET_ASIDE if named and not own_words else Standing.FAVOURED
    by_title = dict.fromkeys(at_hand, own) | dict.fromkeys(named, Standing.FAVOURED)
    return {hit.node_id: by_title.get(title, Standing.FOREIGN) for hit, title in titled}
