"""A memory that has something to do with a tool call, and where such memories are looked for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from common.db.sql import fetch
from memories.index.edition import fetch_of_edition
from memories.index.retrieval import Scope
from memories.index.shelves import with_ends
from memories.models import Node
from memories.visibility import Visibility
from recall.pipeline.scoring import probability

POSTINGS_READ = 48


class Reason(StrEnum):
    QUOTE = "quotes_error"
    WORDS = "words_of_error"
    PATHS = "paths_match"
    NAME = "names_file"
    COMMAND = "warns_of_command"


@dataclass(frozen=True)
class Lead:
    node: Node
    reason: Reason
    log_odds: float
    cues: Sequence[str]
    verdict: str = ""

    @property
    def score(self) -> float:
        return probability(self.log_odds)

    @property
    def uri(self) -> str:
        return str(self.node.uri)


def own_scopes(visibility: Visibility) -> list[Scope]:
    """Written memories, and then docs. Another project's `src/**` or `npm` says nothing about this one's."""
    own = Visibility(tuple(visibility.projects), only_own=True)
    written, *docs = Scope(visibility, candidates=POSTINGS_READ).apart()
    return [replace(written, visibility=own), *docs]


def keys_under(sign: str, scope: Scope, limit: int | None = None) -> list[str]:
    """Every posting key of one kind, without its sign."""
    among, parameters = scope.among
    sql = f"""
        select distinct term from memories_posting
        where term > %(start)s and term < %(end)s and (select {among.anywhere} from memories_node where id = node_id)
        order by term limit %(limit)s"""
    keys, rows_of = [], fetch if limit else fetch_of_edition  # names may be thousands, and the watch keeps its own
    for shelf in with_ends(scope.shelves, scope.visibility.person):
        span = {"start": shelf + sign, "end": shelf + chr(ord(sign) + 1), "limit": limit}
        keys += [term.removeprefix(shelf + sign) for (term,) in rows_of(sql, parameters | span)]
    return sorted(set(keys))


def nodes_with(ids: Iterable[int]) -> list[Node]:
    wanted = list(ids)
    return list(Node.objects.filter(pk__any=wanted).order_by("pk")) if wanted else []
