"""Fits the wishes of an undo into the library as it is now, and says why the others are left. Writes nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from uuid import UUID

from django.utils.translation import gettext as _

from common.digests import digest
from common.errors import Refusal
from memories import policy
from memories.caps import Places
from memories.history import crosses_in_team
from memories.models import Node
from memories.sentences import missing_from, sentences_in
from memories.services import WRITABLE, refuse_boot
from memories.sources import change_the_file, check_edit
from memories.undo.wishes import STATE_FIELDS, State, Wish, changed_later
from memories.uris import Uri, check_size
from settings_app.declarations import Values
from settings_app.services import current_settings

Obstacles = dict[UUID, str]


@dataclass(frozen=True)
class Step:
    node_uuid: UUID
    now: State
    wanted: State
    version: int  # the latest

    @property
    def uri(self) -> Uri:
        return self.wanted.uri if self.wanted.exists else self.now.uri

    def node(self) -> Node:
        """As history will record it: as the step leaves it, or as a removal finds it."""
        return _node(self.wanted if self.wanted.exists else self.now, uuid=self.node_uuid, version=self.version + 1)

    def sides(self) -> tuple[Node | None, Node | None]:
        """Before and after, for a diff."""
        return _node(self.now) if self.now.exists else None, _node(self.wanted) if self.wanted.exists else None


@dataclass(frozen=True)
class Left:
    node_uuid: UUID
    uri: Uri
    reason: str


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    left: list[Left]

    @property
    def seal(self) -> str:
        """Differs if the undo would now do anything other than what a preview showed."""
        return digest([(step.node_uuid, step.version, step.uri) for step in self.steps])

    def lost_sentences(self) -> list[str]:
        """Those that a live memory holds now, and none would afterwards."""
        edits = [step for step in self.steps if step.now.exists]
        kept = [step.wanted.content for step in self.steps if step.wanted.exists]
        going = missing_from(kept, (sentence for step in edits for sentence in sentences_in(step.now.content)))
        others = Node.objects.exclude(uuid__any=[step.node_uuid for step in edits])
        return missing_from(others.values_list("content", flat=True).iterator(), going)


class Place(NamedTuple):
    uri: Uri
    parent: UUID | None


def plan_for(all_wishes: Mapping[UUID, Wish], ties: Sequence[set[UUID]] = ()) -> Plan:
    """The memories of a tie go back together or not at all."""
    tree = _tree()
    settings = current_settings()
    left = {key: reason for key, wish in all_wishes.items() if (reason := wish.obstacle or _broken_rule(wish))}
    halfway = {key for key, wish in all_wishes.items() if wish.halfway}
    left |= {key: changed_later() for tie in ties for key in tie & halfway}
    while True:  # leaving one memory alone can stand in the way of another
        wishes = {key: wish for key, wish in all_wishes.items() if key not in left}
        layout, found = _lay_out(tree, wishes)
        withheld = {wish.wanted.uri for key in left if _arrives(wish := all_wishes[key])}
        found = (
            _held_back(ties, left, all_wishes)
            or found
            or _torn_from_docs(tree, layout, wishes)
            or _misplaced(layout, wishes, withheld)
            or _over_caps(wishes, settings)
        )
        if not found:
            break
        left |= found
    partly = _("Someone else also changed this memory. Their change is kept, and only the changes after it are undone.")
    left = dict.fromkeys(halfway, partly) | left
    return Plan(
        sorted(_steps(tree, layout, wishes), key=lambda step: (step.uri, step.node_uuid)),
        sorted((Left(key, all_wishes[key].now.uri, reason) for key, reason in left.items()), key=lambda row: row.uri),
    )


def _tree() -> dict[UUID, Place]:
    """Parents come before their children."""
    rows = Node.objects.order_by("domain", "path").values_list("pk", "uuid", "domain", "path", "parent")
    # Not a join: just after an import, PostgreSQL still takes the table for tiny, and compares every pair of rows.
    uuids = {pk: key for pk, key, *_rest in rows}
    return {key: Place(Uri(domain, path), uuids.get(parent)) for _pk, key, domain, path, parent in rows}


def _node(state: State, **more: object) -> Node:
    fields = {name: getattr(state, name) for name in STATE_FIELDS}
    return Node(domain=state.uri.domain, path=state.uri.path, **fields, **more)


def _arrives(wish: Wish) -> bool:
    return wish.wanted.exists and (not wish.now.exists or wish.wanted.uri != wish.now.uri)


def _broken_rule(wish: Wish) -> str:
    now, wanted = wish.now, wish.wanted
    if wanted.exists and crosses_in_team(now.uri, wanted.uri):
        return _("Undoing this would move the memory between personal and shared. If you want that, move it yourself.")
    try:
        if now.exists and (not wanted.exists or wanted.uri != now.uri):
            refuse_boot(now.uri)
        if wanted.exists and wanted != now:
            node = _node(wanted)
            check_edit(node, wanted.differs_in(now) if now.exists else ())
            policy.check_fields(node)
            policy.check_no_credentials(node, wanted.differs_in(now) if now.exists else WRITABLE)
    except Refusal as refusal:
        return str(refusal)
    return ""


def _held_back(ties: Sequence[set[UUID]], left: Obstacles, wishes: Mapping[UUID, Wish]) -> Obstacles:
    text = _(
        "This memory was split, merged or moved together with %(uri)s, whose change cannot be undone. Resolve that "
        "one first."
    )
    return {
        key: text % {"uri": min(wishes[other].now.uri for other in stuck).quoted}
        for tie in ties
        if (stuck := tie & left.keys())
        for key in tie - stuck
    }


def _lay_out(tree: Mapping[UUID, Place], wishes: Mapping[UUID, Wish]) -> tuple[dict[UUID, Uri], Obstacles]:
    """Where every memory would be. As in any move, one that is not placed itself goes along with its parent."""
    layout = {key: wish.wanted.uri for key, wish in wishes.items() if wish.placed and wish.wanted.exists}
    carrier = {key: key for key in layout}
    found: Obstacles = {}
    for key, place in tree.items():
        if key in layout or (key in wishes and not wishes[key].wanted.exists):
            continue
        if place.parent in carrier:
            layout[key], carrier[key] = layout[place.parent].child(place.uri.title), carrier[place.parent]
            try:
                check_size(layout[key])
            except Refusal as refusal:
                found[carrier[key]] = str(refusal)
            continue
        layout[key] = place.uri
        if place.parent and place.parent not in layout:
            text = _("%(uri)s is under this memory, and would be left without a parent. Move or delete it first.")
            found.setdefault(place.parent, text % {"uri": place.uri.quoted})
    return layout, found


def _torn_from_docs(tree: Mapping[UUID, Place], layout: Mapping[UUID, Uri], wishes: Mapping[UUID, Wish]) -> Obstacles:
    """A followed memory moves, goes and comes back only along with its parent. Their root may go and come alone."""
    returning = {wish.wanted.uri for wish in wishes.values() if wish.wanted.exists and not wish.now.exists}
    found: Obstacles = {}
    for key, wish in wishes.items():
        state = wish.now if wish.now.exists else wish.wanted
        if not (state.exists and state.source_file):
            continue
        node, parent = _node(state), tree[key].parent if key in tree else None
        if not wish.now.exists:
            is_along = node.is_docs_root or node.uri.parent in returning
        elif key not in layout:
            is_along = node.is_docs_root or parent not in layout
        else:
            is_along = parent is not None and parent in layout and layout[key] == layout[parent].child(node.uri.title)
        if not is_along:
            found[key] = change_the_file(node)
    return found


def _misplaced(layout: Mapping[UUID, Uri], wishes: Mapping[UUID, Wish], withheld: set[Uri]) -> Obstacles:
    """`withheld` holds the addresses that a memory failed to reach. Its children do not go to a stranger there."""
    placed = {key: wish for key, wish in wishes.items() if wish.placed and key in layout}
    taken = {uri for key, uri in layout.items() if key not in placed}
    withheld = set(withheld)
    found: Obstacles = {}
    for key in sorted(placed, key=lambda key: (layout[key], _arrives(placed[key]), key)):
        uri = layout[key]
        if uri in taken:
            found[key] = _("Another memory is now at %(uri)s. Move or delete that first.") % {"uri": uri.quoted}
        elif uri.parent in withheld and _arrives(placed[key]):
            found[key] = _("The change to its parent %(uri)s cannot be undone. Resolve that one first.") % {
                "uri": uri.parent.quoted
            }
        elif not uri.parent.is_root and uri.parent not in taken:
            found[key] = _("Its parent %(uri)s is gone. Bring it back, or create it, first.") % {
                "uri": uri.parent.quoted
            }
        else:
            taken.add(uri)
            continue
        withheld.add(uri)
    return found


def _over_caps(wishes: Mapping[UUID, Wish], settings: Values) -> Obstacles:
    changing = {
        key: wish.wanted
        for key, wish in wishes.items()
        if (wish.now.exists, wish.now.priority) != (wish.wanted.exists, wish.wanted.priority)
    }
    places = Places(settings, leaving=changing)
    return {
        key: _("Priority %(priority)s is full. Demote another memory first.") % {"priority": wanted.priority}
        for key, wanted in sorted(changing.items(), key=lambda item: item[1].uri)
        if wanted.exists and not places.take(wanted.uri, wanted.priority)
    }


def _steps(tree: Mapping[UUID, Place], layout: Mapping[UUID, Uri], wishes: Mapping[UUID, Wish]) -> Iterator[Step]:
    occupant = {uri: key for key, uri in layout.items()}
    for key, wish in wishes.items():
        if key in layout:
            wanted = replace(wish.wanted, uri=layout[key])
            if wanted != wish.now or tree[key].parent != occupant.get(wanted.uri.parent):
                yield Step(key, wish.now, wanted, wish.version)
        elif wish.now.exists:
            yield Step(key, wish.now, wish.wanted, wish.version)
    carried = [key for key, uri in layout.items() if key not in wishes and uri != tree[key].uri]
    for node in Node.objects.filter(uuid__any=carried):
        now = State.of(node)
        yield Step(node.uuid, now, replace(now, uri=layout[node.uuid]), node.version)
