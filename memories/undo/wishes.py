"""What taking back some changes asks of each memory, judged by that memory's own history.

A field goes back only if it still holds what the change wrote. So a later edit of another field survives, and a later
edit of the same field keeps the memory from going back past that edit.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple, Self
from uuid import UUID

from django.utils.translation import gettext as _

from access.people import is_team
from common.errors import Conflict
from memories.models import Change, Memory, Node, Revision
from memories.services import WRITABLE
from memories.uris import Uri

STATE_FIELDS = (*WRITABLE, "source_file", "source_line")


@dataclass(frozen=True)
class State:
    uri: Uri
    content: str
    disclosure: str
    glossary: list[str]
    examples: list[str]
    likely_prompts: list[str]
    paths: list[str]
    priority: int
    source_file: str
    source_line: int
    exists: bool

    @classmethod
    def of(cls, memory: Memory) -> Self:
        exists = not (isinstance(memory, Revision) and memory.deleted)
        return cls(uri=memory.uri, exists=exists, **{name: getattr(memory, name) for name in STATE_FIELDS})

    def differs_in(self, other: "State") -> list[str]:
        return [name for name in ("uri", *WRITABLE) if getattr(self, name) != getattr(other, name)]


@dataclass(frozen=True)
class Wish:
    now: State
    wanted: State
    version: int  # the latest
    placed: bool  # it goes to `wanted.uri`. Otherwise it stays under its parent, wherever that goes
    obstacle: str = ""
    halfway: bool = False  # `wanted` is as far back as it can go, and some earlier changes stay


class Entry(NamedTuple):
    """A revision without its text."""

    pk: int
    version: int
    undone: bool
    operation: str


@dataclass
class Stretch:
    """Consecutive revisions that are all to be undone, which count as one."""

    before: int | None
    after: int
    first_version: int
    operations: list[str] = field(default_factory=list)


class Snapshots(dict[int, Revision]):
    """Those in the middle of a history are read when reached, and not kept: one long text may have hundreds."""

    def __missing__(self, pk: int) -> Revision:
        return Revision.objects.get(pk=pk)


def changed_later() -> str:
    return _("It was changed again later. Undo that change first, or restore a version from its history.")


def would_be_shared(revision: Revision, latest: Memory) -> bool:
    """A version from when a shared memory was personal, which going back to would show to a team."""
    return revision.person_id is not None and latest.person_id is None and is_team()


def refuse_sharing(revision: Revision, latest: Memory) -> None:
    if would_be_shared(revision, latest):
        raise Conflict(
            _("The memory was personal in that version, and is shared now. To share the old text, edit it in by hand.")
        )


def wishes_for(change_ids: Collection[int]) -> dict[UUID, Wish]:
    touched = list(
        Revision.objects.filter(change__id__any=list(change_ids)).values_list("node_uuid", flat=True).distinct()
    )
    histories: dict[UUID, list[Entry]] = defaultdict(list)
    revisions = Revision.objects.filter(node_uuid__any=touched).order_by("version")
    rows = revisions.values_list("node_uuid", "pk", "version", "change", "change__operation")
    for node_uuid, pk, version, change_id, operation in rows:
        histories[node_uuid].append(Entry(pk, version, change_id in change_ids, operation))

    stretches = {node_uuid: list(_stretches(history)) for node_uuid, history in histories.items()}
    needed = {
        pk
        for of_node in stretches.values()
        for stretch in (of_node[0], of_node[-1])
        for pk in (stretch.before, stretch.after)
        if pk
    }
    needed |= {history[-1].pk for history in histories.values()}
    snapshots = Snapshots((revision.pk, revision) for revision in Revision.objects.filter(pk__any=needed))
    live: dict[UUID, Memory] = {node.uuid: node for node in Node.objects.filter(uuid__any=touched)}
    return {
        node_uuid: _wish(live.get(node_uuid) or snapshots[history[-1].pk], stretches[node_uuid], snapshots)
        for node_uuid, history in histories.items()
    }


def _stretches(history: list[Entry]) -> Iterator[Stretch]:
    before = None
    for undone, group in groupby(history, key=lambda entry: entry.undone):
        entries = list(group)
        if undone:
            yield Stretch(before, entries[-1].pk, entries[0].version, [entry.operation for entry in entries])
        before = entries[-1].pk


def _wish(latest: Memory, stretches: list[Stretch], snapshots: Snapshots) -> Wish:
    now = replace(State.of(latest), exists=isinstance(latest, Node))
    state, placed = now, not now.exists
    original = now
    try:
        original = _before(stretches[0], snapshots, latest)
        if now == original and len(stretches) > 1:  # undone already; the states in between would look like conflicts
            return Wish(now, now, latest.version, placed=False)
        for stretch in reversed(stretches):
            after = State.of(snapshots[stretch.after])
            # Moves can end at the address where they began, but under another parent.
            moved = Change.Operation.MOVE in stretch.operations or Change.Operation.UNDO in stretch.operations
            earlier = _take_back(state, _before(stretch, snapshots, latest), after)
            placed |= moved and state.uri == after.uri
            state = earlier
    except Conflict as conflict:
        if state != now:
            return Wish(now, state, latest.version, placed or state.uri != now.uri, halfway=True)
        return Wish(now, original, latest.version, placed=False, obstacle=str(conflict))
    return Wish(now, state, latest.version, placed or state.uri != now.uri)


def _before(stretch: Stretch, snapshots: Snapshots, latest: Memory) -> State:
    if stretch.before:
        refuse_sharing(snapshots[stretch.before], latest)
        return State.of(snapshots[stretch.before])
    after = State.of(snapshots[stretch.after])
    if stretch.operations[0] == Change.Operation.DELETE:  # history that came from elsewhere may begin anywhere
        refuse_sharing(snapshots[stretch.after], latest)
        return replace(after, exists=True)
    if stretch.operations[0] == Change.Operation.CREATE or stretch.first_version == 1:
        return replace(after, exists=False)
    raise Conflict(_("Its history holds no earlier version. Edit it by hand."))


def _take_back(state: State, before: State, after: State) -> State:
    if before.exists != after.exists:
        if state.exists == before.exists:
            return state
        if state != after:
            raise Conflict(changed_later())
        return before
    names = [name for name in after.differs_in(before) if name in state.differs_in(before)]
    if not after.exists or not names:
        return state
    if not state.exists:
        raise Conflict(_("It was deleted later. Undo that first."))
    if set(names) & set(state.differs_in(after)):
        raise Conflict(changed_later())
    return replace(state, **{name: getattr(before, name) for name in names})
