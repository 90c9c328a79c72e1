"""All of one person's personal memories at once, for when they join or leave. Callers decide who may ask."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from access.acting import FIRST_PERSON, acting_as, acting_person
from access.clients import ADMIN
from access.models import Person
from common.errors import Forbidden
from memories.caps import Places
from memories.history import ROWS_PER_INSERT, Author, record_change
from memories.index.updates import index_nodes, unindex_nodes
from memories.models import Change, Node, NodeQuerySet, Revision, by_level, link_to_parents
from memories.policy import DEFAULT_PRIORITY
from memories.purge import PURGE_LISTENERS, remove_revisions
from memories.services import WRITABLE, writing
from memories.transfer.exporting import archive_entries
from settings_app.services import current_settings

COPIED = [name for name in WRITABLE if name != "examples"]  # those are someone's prompts


def count_personal_memories(person_id: int) -> int:
    return _memories_of(person_id).count()


def export_personal_memories(person_id: int) -> list[tuple[str, bytes]]:
    """Markdown files, which import to the same URIs."""
    return archive_entries(_memories_of(person_id))


@writing()
def erase_personal_memories(person_id: int) -> None:
    """With their history and index. What the person wrote in shared memories stays, without their name."""
    nodes = list(_memories_of(person_id).select_for_update())  # so that the indexer adds no vector meanwhile
    revisions = Revision.everyones.filter(person=person_id)
    theirs = {*revisions.values_list("node_uuid", flat=True), *(node.uuid for node in nodes)}
    shared_since = Revision.everyones.filter(node_uuid__any=list(theirs), person=None)
    if gone := list(theirs - set(shared_since.values_list("node_uuid", flat=True))):
        with acting_as(person_id):
            for listener in PURGE_LISTENERS:
                listener(gone)
    unindex_nodes(nodes)
    _memories_of(person_id).delete()
    remove_revisions(revisions)
    Change.everyones.filter(person=person_id).update(person=None)  # the first person's row outlives them


@writing()
def copy_personal_memories(person_id: int) -> int:
    """To the acting person, where they have none. Past the rules for new text, since it was accepted once already."""
    if not Person.objects.filter(pk=FIRST_PERSON, account=None).filter(pk=person_id).exists():
        raise Forbidden(
            _("Those are another person's personal memories, so they cannot be copied. Ask that person for an export.")
        )
    own = {node.uri for node in _memories_of(acting_person()).addresses()}
    nodes = _copies(node for node in _memories_of(person_id).order_by("domain", "path") if node.uri not in own)
    if not nodes:
        return 0
    for level in by_level(nodes):
        link_to_parents(level)
        Node.objects.bulk_create(level, batch_size=ROWS_PER_INSERT)
    record_change(Change.Operation.CREATE, nodes, Author("copy", ADMIN))
    index_nodes(nodes, new=True)
    return len(nodes)


def _memories_of(person_id: int) -> NodeQuerySet:
    return Node.everyones.filter(person=person_id)


def _copies(originals: Iterable[Node]) -> list[Node]:
    places = Places(current_settings())
    copies = [Node(**{name: getattr(node, name) for name in ("domain", "path", *COPIED)}) for node in originals]
    for node in copies:
        if not places.take(node.uri, node.priority):
            node.priority = DEFAULT_PRIORITY
    return copies
