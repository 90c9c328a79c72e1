"""Writing a backup's rows and indexing them, past the rules for new writes: they were accepted once already."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from uuid import UUID

from django.db import DataError, IntegrityError, OperationalError, transaction
from psycopg.errors import ProgramLimitExceeded

from backups.format import Tables, damaged
from common.db.locks import Lock, lock_until_commit
from common.db.sql import execute
from memories.history import ROWS_PER_INSERT
from memories.index.updates import index_nodes, unindex_nodes
from memories.models import Change, FollowedRepository, Node, Revision, by_level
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


def replace_library(tables: Tables) -> None:
    """A node that stays keeps its id, and with that the vectors of whatever text is unchanged."""
    present = list(Node.objects.select_for_update().only("uuid"))  # so that the indexer adds no vector meanwhile
    staying = {row.uuid for row in tables.nodes}
    unindex_nodes([node for node in present if node.uuid not in staying])
    # Foreign keys are checked at the commit; TRUNCATE would block readers.
    for model in (SavedCheck, FollowedRepository, Revision, Change, Node):
        execute(f"delete from {model._meta.db_table}")
    add_to_library(tables, {node.uuid: node.pk for node in present})


def add_to_library(tables: Tables, former_ids: Mapping[UUID, int]) -> None:
    ids = {node.uri: node.pk for node in Node.objects.addresses()}
    nodes = [Node(pk=former_ids.get(row.uuid), **vars(row)) for row in tables.nodes]
    for level in by_level(nodes):
        for node in level:
            node.parent_id = None if node.uri.parent.is_root else ids[node.uri.parent]
        Node.objects.bulk_create(level, batch_size=ROWS_PER_INSERT)
        ids |= {node.uri: node.pk for node in level}
    _add_history(tables)
    SavedCheck.objects.bulk_create([SavedCheck(**vars(row)) for row in tables.checks], batch_size=ROWS_PER_INSERT)
    FollowedRepository.objects.bulk_create(FollowedRepository(**vars(row)) for row in tables.repositories)
    index_nodes([node for node in nodes if node.uuid in former_ids])
    index_nodes([node for node in nodes if node.uuid not in former_ids], new=True)


def _add_history(tables: Tables) -> None:
    """Changes get new ids, so that a page from before the restore cannot undo the wrong one."""
    rows = sorted(tables.changes, key=lambda row: row.id)
    changes = {row.id: Change(**vars(row) | {"id": None}) for row in rows}
    Change.objects.bulk_create(changes.values(), batch_size=ROWS_PER_INSERT)
    revisions = [Revision(**vars(row) | {"change_id": changes[row.change_id].pk}) for row in tables.revisions]
    Revision.objects.bulk_create(revisions, batch_size=ROWS_PER_INSERT)
