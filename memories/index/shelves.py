"""Written memories, and each project's followed docs, are on shelves of their own.

A word is counted shelf by shelf. Thousands of sections would else decide what is rare among a few dozen notes, and
one repository's everyday words would pass for rare in another's.
"""

from common.db.sql import fetch
from memories.models import Node
from memories.projects import project_of
from memories.uris import Uri
from memories.visibility import Visibility

WRITTEN = (
    ""  # a shelf's name goes before each of its terms in the counts and the postings, so that none are read in vain
)

ROOTS_SQL = """
select domain, path from memories_followedrepository,
lateral (select domain, path from memories_node where uuid = root_uuid offset 0) root
"""


def shelf_of(node: Node) -> str:
    return _docs_of(project_of(node.uri)) if node.is_followed else WRITTEN


def docs_shelves() -> list[str]:
    return sorted({_docs_of(project_of(Uri(*root))) for root in fetch(ROOTS_SQL, [])})


def in_sight(shelves: list[str], visibility: Visibility) -> list[str]:
    """Of the shelves of docs."""
    own = set(map(_docs_of, visibility.docs_projects))
    return [shelf for shelf in shelves if visibility.all_docs or shelf in own]


def _docs_of(project: str) -> str:
    return f"{project} "  # no term has a space
