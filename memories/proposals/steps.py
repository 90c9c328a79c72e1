"""What a proposal does to one memory, and what that comes to once the memory has moved on."""

from dataclasses import dataclass
from typing import Any, Self
from uuid import UUID

from pydantic import TypeAdapter

from memories.models import Node
from memories.policy import LISTS

FIELDS = ("domain", "path", "content", "disclosure", "priority", *LISTS)

Fields = dict[str, Any]


def fields_of(node: Node) -> Fields:
    return {name: getattr(node, name) for name in FIELDS}


@dataclass(frozen=True)
class Step:
    node_uuid: UUID
    before: Fields | None  # None: it is created, or comes back
    after: Fields | None  # None: it is deleted

    @property
    def sides(self) -> tuple[Node | None, Node | None]:
        return Node(**self.before) if self.before else None, Node(**self.after) if self.after else None

    @property
    def node(self) -> Node:
        """Not saved: as it was, or else as it would be."""
        return Node(**self.before or self.after or {})

    @property
    def leaves_its_address(self) -> bool:
        old, new = self.sides
        return bool(old and (not new or old.uri != new.uri))

    @property
    def intent(self) -> object:
        """The same for a repeated request, unless what it would overwrite has changed in between."""
        if not self.before or not self.after:
            return self.before, self.after
        return str(self.node.uri), [(name, _intent(name, old, new)) for name, old, new in self._changes()]

    def onto(self, now: Node | None) -> Self | None:
        """The same change to the memory as it is now, or None if that would overwrite what the proposer never saw."""
        present = fields_of(now) if now else None
        if present == self.before:
            return self
        if not (now and present and self.before and self.after) or now.uri != self.node.uri:
            return None
        merged = {name: _merged(name, old, new, present[name]) for name, old, new in self._changes()}
        return None if None in merged.values() else type(self)(self.node_uuid, present, present | merged)

    def _changes(self) -> list[tuple[str, Any, Any]]:
        old, new = self.before or {}, self.after or {}
        return [(name, old[name], new[name]) for name in FIELDS if old[name] != new[name]]


STORED_STEPS = TypeAdapter(list[Step])


def _appended(old: str, new: str) -> str:
    """The lines that `new` adds at the end, if that is all it does. Lore's plugins append by sending the whole text."""
    if not old.strip():
        return f"\n\n{new}" if new.strip() else ""
    rest = new.removeprefix(old.rstrip())
    return rest if new.startswith(f"{old.rstrip()}\n") and rest.strip() else ""


def _intent(name: str, old: Any, new: Any) -> object:
    if name in LISTS and set(old) != set(new):
        return sorted(set(old) - set(new)), sorted(set(new) - set(old))
    return (name == "content" and _appended(old, new).strip()) or (old, new)


def _merged(name: str, old: Any, new: Any, present: Any) -> Any:
    if present in (old, new):
        return new
    if name in LISTS:
        kept = [item for item in present if item in new or item not in old]
        return LISTS[name].tidy([*kept, *(item for item in new if item not in old)])
    if name != "content" or not (added := _appended(old, new)):
        return None
    if f"\n{added.strip()}\n" in f"\n{present.removeprefix(old.rstrip())}\n":  # someone else proposed the same
        return present
    return f"{present.rstrip()}{added}" if present.strip() else added.lstrip("\n")
