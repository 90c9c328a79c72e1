"""Writing a backup's rows and indexing them, past the rules for new writes: they were accepted once already."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from uuid import UUID, uuid4

from django.db import DataError, IntegrityError, OperationalError, transaction
from django.db.models import Q
from psycopg.errors import ProgramLimitExceeded
from pydantic import BaseModel

from backups.format import Tables, damaged
from common.db.locks import Lock, lock_until_commit
from common.db.sql import execute
from memories.history import ROWS_PER_INSERT, hide_earlier_revisions
from memories.index.updates import index_nodes, unindex_nodes
from memories.models import Change, FollowedRepository, Node, Revision, by_level
from memories.proposals.models import RuleProposal
from memories.uris import Uri
from recall.checks.models import SavedCheck


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """Writers wait until the end, and readers see the old library until then."""
    try:
        with transaction.atomic():
            lock_until_commit(Lock.SETTINGS)
            lock_until_commit(Lock.LIBRARY)
            yield
    except (DataError, IntegrityError, OperationalError) as error:
        if isinstance(error, OperationalError) and not isinstance(error.__cause__, ProgramLimitExceeded):
            raise
        raise damaged(f"The database refuses it: {str(error).splitlines()[0]}.") from error


def replace_library(tables: Tables, people: Mapping[str, int]) -> None:
    """What is shared, and what is personal to the file's `people`. Anyone else keeps what is theirs.

    A node that stays keeps its id, and with that the vectors of whatever text is unchanged.
    """
    replaced = Q(person=None) | Q(person__in=people.values())
    # Locked, so that the indexer adds no vector meanwhile.
    present = list(Node.everyones.filter(replaced).select_for_update().only("uuid"))
    staying = {row.uuid for row in tables.nodes}
    unindex_nodes([node for node in present if node.uuid not in staying])
    # Foreign keys are checked at the commit; TRUNCATE would block readers.
    for model in (SavedCheck, Revision, Node):
        table = model._meta.db_table
        execute(f"delete from {table} where person_id is null or person_id = any(%s)", [list(people.values())])
    execute("delete from memories_change c where not exists (select from memories_revision where change_id = c.id)")
    FollowedRepository.objects.all().delete()
    RuleProposal.objects.all().delete()
    _give_up_uuids(staying | {row.node_uuid for row in tables.revisions})
    add_to_library(tables, people, {node.uuid: node.pk for node in present})


def add_to_library(tables: Tables, people: Mapping[str, int], former_ids: Mapping[UUID, int]) -> None:
    """`people` has an id for each name in the file."""
    rows = Node.everyones.values_list("person", "domain", "path", "pk")
    ids: dict[tuple[int | None, Uri], int] = {(person, Uri(domain, path)): pk for person, domain, path, pk in rows}
    nodes = [Node(pk=former_ids.get(row.uuid), **_fields(row, tables.holder_of(row), people)) for row in tables.nodes]
    for level in by_level(nodes):
        for node in level:
            node.parent_id = None if node.uri.parent.is_root else ids[node.person_id, node.uri.parent]
        Node.everyones.bulk_create(level, batch_size=ROWS_PER_INSERT)
        ids |= {(node.person_id, node.uri): node.pk for node in level}
    _add_history(tables, people)
    _add_checks(tables, people)
    FollowedRepository.objects.bulk_create(FollowedRepository(**vars(row)) for row in tables.repositories)
    index_nodes([node for node in nodes if node.uuid in former_ids])
    index_nodes([node for node in nodes if node.uuid not in former_ids], new=True)


def _give_up_uuids(in_file: set[UUID]) -> None:
    """A memory that someone keeps may have been shared, or another's, when the file was taken. Then both live on."""
    for old in in_file.intersection(Revision.everyones.values_list("node_uuid", flat=True)):
        new = uuid4()
        Node.everyones.filter(uuid=old).update(uuid=new)
        for model in (Revision, SavedCheck):
            model.everyones.filter(node_uuid=old).update(node_uuid=new)


def _fields(row: BaseModel, name: str | None, people: Mapping[str, int]) -> dict[str, Any]:
    fields = {key: value for key, value in vars(row).items() if key != "person"}
    return fields | {"person_id": None if name is None else people[name]}


def _add_history(tables: Tables, people: Mapping[str, int]) -> None:
    """Changes get new ids, so that a page from before the restore cannot undo the wrong one."""
    rows = sorted(tables.changes, key=lambda row: row.id)
    changes = {row.id: Change(**_fields(row, tables.maker_of(row), people) | {"id": None}) for row in rows}
    Change.everyones.bulk_create(changes.values(), batch_size=ROWS_PER_INSERT)
    revisions = [
        Revision(**_fields(row, tables.holder_of(row), people) | {"change_id": changes[row.change_id].pk})
        for row in tables.revisions
    ]
    Revision.everyones.bulk_create(revisions, batch_size=ROWS_PER_INSERT)
    hide_earlier_revisions(list({row.node_uuid for row in tables.revisions if row.uri.is_personal}))


def _add_checks(tables: Tables, people: Mapping[str, int]) -> None:
    """In a file that names nobody, a check is personal if its memory is."""
    holders = {row.node_uuid: tables.holder_of(row) for row in sorted(tables.revisions, key=lambda row: row.version)}
    checks = [
        SavedCheck(**_fields(row, row.person if tables.people else holders.get(row.node_uuid), people))
        for row in tables.checks
    ]
    SavedCheck.everyones.bulk_create(checks, batch_size=ROWS_PER_INSERT)
