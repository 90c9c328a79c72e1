"""Telling an edited file from a memory that has moved on since its file was written."""

from django.utils.translation import gettext as _

from common.errors import Refusal
from memories.diffs import differences
from memories.history import REVISIONS_PER_FETCH, SNAPSHOT_FIELDS
from memories.models import Change, Node, Revision
from memories.services import WRITABLE
from memories.sources import SYNCED_FIELDS, check_edit
from memories.transfer.notes import Note, write_note
from memories.transfer.report import SESSION_PREFIX, FileEdit
from memories.transfer.sources import Source, checksum


def differing_fields(node: Node | Revision, note: Note) -> list[str]:
    left_out = [name for name in SYNCED_FIELDS if node.is_followed and not getattr(note, name)]  # by the export
    return [name for name in WRITABLE if name not in left_out and getattr(node, name) != getattr(note, name)]


def edit_of(node: Node, note: Note, fields: list[str]) -> FileEdit:
    values = {name: getattr(note, name) for name in fields}
    return FileEdit(node.uri, note.file, values, differences(node, _with(node, values)))


def why_left_alone(node: Node, note: Note, fields: list[str], source: Source) -> str:
    """Blank if the file is the newer of the two, so that taking it overwrites nobody."""
    values = {"uri": node.uri.quoted, "fields": ", ".join(fields)}
    try:
        check_edit(_with(node, {"priority": note.priority}), fields)
    except Refusal as refusal:
        return str(refusal)
    if note.uri != node.uri:
        if fields == ["content"] and node.content == note.body:  # it only lacks the front matter
            return ""
        return (
            _(
                "%(uri)s differs in: %(fields)s. To use the file's version, delete the memory first, or import to "
                "another URI."
            )
            % values
        )
    history = Revision.objects.filter(node_uuid=node.uuid, deleted=False).order_by("-version")
    if source.checksums:
        as_read = write_note(_with(node, {name: getattr(note, name) for name in WRITABLE}))
        is_edited = source.checksums.isdisjoint(checksum(text.encode()) for text in (source.texts[note.file], as_read))
    else:
        is_edited = all(differing_fields(revision, note) for revision in history.iterator(REVISIONS_PER_FETCH))
    if not is_edited:
        return _("%(uri)s differs in: %(fields)s. The library has the newer version.") % values
    if source.checksums and not any(checksum(write_note(each).encode()) in source.checksums for each in _bases(node)):
        return (
            _("%(uri)s was changed in the library as well as in the file. Copy the file's edit over by hand.") % values
        )
    return ""


def _bases(node: Node) -> list[Node | Revision]:
    """The memory as it is, and as it was before each of the edits that imports have just applied to it."""
    bases: list[Node | Revision] = [node]
    for revision in (
        Revision.objects.filter(node_uuid=node.uuid)
        .select_related("change")
        .order_by("-version")
        .iterator(REVISIONS_PER_FETCH)
    ):
        bases.append(revision)
        change = revision.change
        if change.operation != Change.Operation.UPDATE or not change.session_id.startswith(SESSION_PREFIX):
            break
    return bases


def _with(node: Node, values: dict[str, object]) -> Node:
    return Node(**{name: getattr(node, name) for name in SNAPSHOT_FIELDS} | values)
