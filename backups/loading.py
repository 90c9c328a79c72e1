"""Writing a backup's rows and indexing them, past the rules for new writes: they were accepted once already."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar
from uuid import uuid4

from django.db import DataError, IntegrityError, OperationalError, transaction
from django.db.models import Q
from psycopg.errors import ProgramLimitExceeded
from pydantic import BaseModel

from backups.format import CheckRow, NodeRow, RepositoryRow, RevisionRow, damaged
from backups.scratch import IdMap
from backups.staging import StagedTables
from common.batches import batches_by_size
from common.db.locks import Lock, lock_until_commit
from common.db.sql import execute
from memories.history import hide_earlier_revisions
from memories.index.updates import index_nodes, unindex_nodes
from memories.models import Change, FollowedRepository, Node, Revision
from memories.proposals.models import RuleProposal
from recall.checks.models import SavedCheck

T = TypeVar("T")

BATCH_ROWS, BATCH_CHARS = 500, 1_000_000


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


def replace_library(tables: StagedTables, people: Mapping[str, int]) -> None:
    """What is shared, and what is personal to the file's `people`. Anyone else keeps what is theirs.

    A node that stays keeps its id, and with that the vectors of whatever text is unchanged.
    """
    replaced, former_ids = Q(person=None) | Q(person__in=people.values()), IdMap()
    # Locked, so that the indexer adds no vector meanwhile.
    for present in _in_batches(Node.everyones.filter(replaced).select_for_update().only("uuid").iterator(BATCH_ROWS)):
        former_ids.update((node.uuid, node.pk) for node in present)
        if leaving := [node for node in present if not tables.has_node(node.uuid)]:
            unindex_nodes(leaving)
    # Foreign keys are checked at the commit; TRUNCATE would block readers.
    for model in (SavedCheck, Revision, Node):
        table = model._meta.db_table
        execute(f"delete from {table} where person_id is null or person_id = any(%s)", [list(people.values())])
    execute("delete from memories_change c where not exists (select from memories_revision where change_id = c.id)")
    FollowedRepository.objects.all().delete()
    RuleProposal.objects.all().delete()
    _give_up_uuids(tables)
    add_to_library(tables, people, former_ids)


def add_to_library(tables: StagedTables, people: Mapping[str, int], former_ids: IdMap | None = None) -> None:
    """`people` has an id for each name in the file."""
    former_ids = former_ids or IdMap()
    for level in tables.levels():
        for rows in _in_batches(level):
            _add_nodes(rows, tables, people, former_ids)
    _add_history(tables, people)
    _add_checks(tables, people)
    for followed in _in_batches(tables.rows(RepositoryRow)):
        FollowedRepository.objects.bulk_create(FollowedRepository(**vars(row)) for row in followed)


def _in_batches(rows: Iterable[T]) -> Iterator[list[T]]:
    def text_size(row: T) -> int:
        return sum(len(value) for value in getattr(row, "__dict__", {}).values() if isinstance(value, str))

    for batch in batches_by_size(rows, text_size, BATCH_CHARS, BATCH_ROWS):
        yield batch
        # A plan that was made while a table was small would read all of it for each batch, or for each foreign key.
        execute("discard plans")


def _add_nodes(rows: list[NodeRow], tables: StagedTables, people: Mapping[str, int], former_ids: IdMap) -> None:
    """Of one level."""
    nodes = [Node(pk=former_ids.get(row.uuid), **_fields(row, tables.holder_of(row), people)) for row in rows]
    staying, new = [node for node in nodes if node.pk], [node for node in nodes if not node.pk]
    above = Node.everyones.at({node.uri.parent for node in nodes}).only("person", "domain", "path")
    parents = {(parent.person_id, parent.uri): parent.pk for parent in above}
    for node in nodes:
        node.parent_id = None if node.uri.parent.is_root else parents[node.person_id, node.uri.parent]
    Node.everyones.bulk_create(nodes)
    if staying:
        index_nodes(staying)
    if new:
        index_nodes(new, new=True)


def _give_up_uuids(tables: StagedTables) -> None:
    """A memory that someone keeps may have been shared, or another's, when the file was taken. Then both live on."""
    kept = Revision.everyones.values_list("node_uuid", flat=True).distinct()
    for old in filter(tables.has_node_or_history, kept.iterator()):
        new = uuid4()
        Node.everyones.filter(uuid=old).update(uuid=new)
        for model in (Revision, SavedCheck):
            model.everyones.filter(node_uuid=old).update(node_uuid=new)


def _fields(row: BaseModel, name: str | None, people: Mapping[str, int]) -> dict[str, Any]:
    fields = {key: value for key, value in vars(row).items() if key != "person"}
    return fields | {"person_id": None if name is None else people[name]}


def _add_history(tables: StagedTables, people: Mapping[str, int]) -> None:
    """Changes get new ids, so that a page from before the restore cannot undo the wrong one."""
    new_ids = IdMap()
    for rows in _in_batches(tables.changes_in_order()):
        changes = {row.id: Change(**_fields(row, tables.maker_of(row), people) | {"id": None}) for row in rows}
        Change.everyones.bulk_create(changes.values())
        new_ids.update((in_file, change.pk) for in_file, change in changes.items())
    for revisions in _in_batches(tables.rows(RevisionRow)):
        Revision.everyones.bulk_create(
            Revision(**_fields(row, tables.holder_of(row), people) | {"change_id": new_ids.get(row.change_id)})
            for row in revisions
        )
    for node_uuids in _in_batches(tables.ever_personal()):
        hide_earlier_revisions(node_uuids)


def _add_checks(tables: StagedTables, people: Mapping[str, int]) -> None:
    """In a file that names nobody, a check is personal if its memory is."""
    for rows in _in_batches(tables.rows(CheckRow)):
        SavedCheck.everyones.bulk_create(
            SavedCheck(**_fields(row, row.person if tables.people else tables.last_holder_of(row.node_uuid), people))
            for row in rows
        )
