"""Whether the library has changed, for jobs that work out for themselves what is due."""

from typing import NamedTuple

from django.db.models import Max, Sum

from access.models import Person
from common.db.sql import fetch
from memories.history import latest_change_id
from memories.index.models import Space, TermCount, ViewVector
from memories.index.shelves import WRITTEN, docs_shelves, with_ends

# Of the postings, recall reads only the primary key.
INDEX_KB_SQL = """
select (pg_total_relation_size('memories_viewvector') + pg_total_relation_size('memories_storedterms')
    + pg_relation_size('memories_posting_pkey')) / 1024
"""


class LibraryState(NamedTuple):
    last_change: int
    last_vector: int  # a rebuild leaves no change behind, nor does the view LLM
    memories: int  # nor does a purge


def library_size() -> int:
    """With everyone's personal memories."""
    shelves = with_ends([WRITTEN, *docs_shelves()], *Person.objects.values_list("pk", flat=True))
    return int(TermCount.objects.filter(term__any=shelves).aggregate(size=Sum("nodes", default=0))["size"])


def index_kb() -> int:
    """The size of what recall searches. Likely prompts, long memories and wide vectors all add to it."""
    return int(fetch(INDEX_KB_SQL)[0][0])


def library_state(space: Space | None) -> LibraryState:
    """Each part is one look at an index."""
    return LibraryState(
        latest_change_id(),
        (space and ViewVector.objects.filter(space=space).aggregate(id=Max("pk"))["id"]) or 0,
        library_size(),
    )
