"""Refusing rows that are valid alone but do not make a library."""

from collections.abc import Iterator

from backups.format import UNFIT_IN_TITLE, UNNAMED, damaged
from backups.scratch import Scratch
from backups.staging import StagedTables
from common.errors import Invalid
from common.text import clip
from memories.uris import Uri, check_domain, check_size

UNIQUE = {
    "the node": "select uuid as key from nodes",
    "the change": "select id as key from changes",
    "the revision": "select uuid || ' v' || version as key from revisions",
    "the check": "select uuid || ' ' || digest as key from checks",  # not by its prompt, which may be personal
}
HOLDERS = "select uuid as key from (select distinct uuid, holder from states where holder <> '')"
NAMED = "select holder from states union select person from changes union select person from checks"
TWINS = "select holder, domain, path, count(*) from nodes group by domain, path, holder having count(*) > 1"
TREE_FAULTS = {
    "{} has no parent.": """
        nodes child where parent <> '' and not exists (
            select 1 from nodes where domain = child.domain and path = child.parent and holder is child.holder
        )""",
    "A revision of {} belongs to no change.": "revisions where change not in (select id from changes)",
    # The next edit would collide with it.
    "{} is older than its history.": """
        revisions revision where version > (select version from nodes where uuid = revision.uuid)""",
}


def check_counts(stated: dict[str, int], found: dict[str, int]) -> None:
    for name, count in found.items():
        if stated.get(name, count) != count:
            raise damaged(f"`stats` gives the rows of `{name}` as {stated[name]}, but the file has {count}.")


def check_library(tables: StagedTables) -> None:
    scratch = tables.scratch
    _check_unique(
        scratch, "the person", "select json_extract(json, '$.name') as key from entries where name = 'people'"
    )
    names = {row.name for row in tables.people} or {UNNAMED}
    if any(name is not None and name not in names for (name,) in scratch.run(NAMED)):
        raise damaged("A row belongs to someone who is not among `people`.")
    for what, keys in {"a person of": HOLDERS, **UNIQUE}.items():
        _check_unique(scratch, what, keys)
    for holder, refusal in _tree_faults(scratch):
        if holder and len(tables.people) > 1:  # the cause gives a URI, which is not for the owner who restores
            raise damaged(f"The personal memories of `{holder}` do not make a tree with its history.")
        raise refusal


def _tree_faults(scratch: Scratch) -> Iterator[tuple[str | None, Invalid]]:
    """Each with the person in whose memories it lies."""
    for holder, domain, path, count in scratch.run(TWINS):
        yield holder, _repeated("the URI", Uri(domain, path), count)
    for holder, domain, path in scratch.run("select distinct holder, domain, path from states"):
        uri = Uri(domain, path)
        try:
            check_domain(domain)
            check_size(uri, is_new=False)
        except Invalid as refusal:
            yield holder, refusal
        if not all(path.split("/")) or UNFIT_IN_TITLE.search(path):
            yield holder, damaged(f"{uri.quoted} is not a valid URI.")
    for cause, rows in TREE_FAULTS.items():
        for holder, domain, path in scratch.run(f"select holder, domain, path from {rows}"):
            yield holder, damaged(cause.format(Uri(domain, path).quoted))


def _check_unique(scratch: Scratch, what: str, keys: str) -> None:
    for key, count in scratch.run(f"select key, count(*) from ({keys}) group by 1 having count(*) > 1"):
        raise _repeated(what, key, count)


def _repeated(what: str, key: object, count: int) -> Invalid:
    return damaged(f"It holds {what} `{clip(str(key), 200)}` {count} times.")
