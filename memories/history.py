"""The record of every change, complete enough to undo it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from memories.models import Change, Memory, Node, Revision

SNAPSHOT_FIELDS = [field.name for field in Memory._meta.fields]
ROWS_PER_INSERT = 1000  # a statement takes at most 65,535 parameters


@dataclass(frozen=True)
class Author:
    actor: str
    client_type: str = ""
    session_id: str = ""


def record_change(operation: Change.Operation, nodes: Sequence[Node], author: Author) -> None:
    change = Change.objects.create(operation=operation, **asdict(author))
    revisions = [
        Revision(
            change=change,
            node_uuid=node.uuid,
            deleted=operation == Change.Operation.DELETE,
            **{name: getattr(node, name) for name in SNAPSHOT_FIELDS},
        )
        for node in nodes
    ]
    Revision.objects.bulk_create(revisions, batch_size=ROWS_PER_INSERT)
