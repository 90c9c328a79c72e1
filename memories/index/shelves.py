"""Written memories, and each project's followed docs, are on shelves of their own.

A word is counted shelf by shelf. Thousands of sections would else decide what is rare among a few dozen notes, and
one repository's everyday words would pass for rare in another's.

Each person has their own end of a shelf, which only they read, and always together with its shared part. So nobody's
personal words move another's scores.
"""

from collections.abc import Iterable

from access.acting import acting_person
from common.db.sql import Read
from memories.models import Node
from memories.projects import project_of
from memories.uris import Uri
from memories.visibility import Visibility

WRITTEN = (
    ""  # a shelf's name goes before each of its terms in the counts and the postings, so that none are read in vain
)

ROOTS_SQL = """
select domain, path from memories_followedrepository,
lateral (select domain, path, person_id from memories_node where uuid = root_uuid offset 0) root
where person_id is null or person_id = %s
"""


def shelf_of(node: Node) -> str:
    shelf = _docs_of(project_of(node.uri)) if node.is_followed else WRITTEN
    return shelf if node.person_id is None else end_of(node.person_id) + shelf


def end_of(person: int) -> str:
    """Goes before the name of a shelf. No term starts with `@`, and no project's title has a slash."""
    return f"@{person}/"


def has_ends(shelf: str) -> bool:
    """Nothing in a project is personal. Its docs may be moved out of it, though."""
    return shelf in (WRITTEN, _docs_of(""))


def with_ends(shelves: Iterable[str], *people: int) -> list[str]:
    return [
        stored
        for shelf in shelves
        for stored in (shelf, *(end_of(person) + shelf for person in people if has_ends(shelf)))
    ]


def docs_roots() -> Read:
    return Read(ROOTS_SQL, (acting_person(),))


def docs_shelves() -> list[str]:
    return sorted({_docs_of(project_of(Uri(*root))) for root in docs_roots().rows()})


def in_sight(shelves: list[str], visibility: Visibility) -> list[str]:
    """Of the shelves of docs."""
    own = set(map(_docs_of, visibility.docs_projects if shelves else ()))
    return [shelf for shelf in shelves if visibility.all_docs or shelf in own]


def _docs_of(project: str) -> str:
    return f"{project} "  # no term has a space
