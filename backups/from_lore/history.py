"""Lore's events and old texts, replayed as changes with full revisions.

Its log has gaps: events hold only some fields, may be missing, and name only the top of a moved subtree. So a text with
no event becomes a change of its own, and a last change brings each node to the state that it really has.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from typing import Any
from uuid import UUID

from access.clients import client_type, session_id
from backups.format import ChangeRow, NodeRow, RevisionRow
from backups.from_lore.fitting import fit_priority, fit_uri
from backups.from_lore.format import LoreBackup, LoreEvent, LoreText
from memories.models import Change
from memories.policy import DEFAULT_PRIORITY, tidy_glossary
from memories.uris import Uri

ACTOR = "lore"
Operation = Change.Operation
Fields = dict[str, Any]


@dataclass
class Step:
    at: datetime
    state: Fields
    event: LoreEvent | None = None
    deleted: bool = False


class History:
    def __init__(self, backup: LoreBackup) -> None:
        self._exported_at = backup.created_at
        self._born = {node.uuid: node.created_at for node in backup.tables.nodes}
        self.texts: dict[UUID | None, list[LoreText]] = defaultdict(list)
        for text in sorted(backup.tables.memories, key=self._in_order):
            self.texts[text.node_uuid].append(text)
        self._events: dict[str, list[LoreEvent]] = defaultdict(list)
        for event in sorted(backup.tables.memory_events, key=self._in_order):
            if event.event_type == "hard_delete":  # purges one old text, even of a deleted node, and changes no state
                continue
            subtree = event.details.get("deprecated_node_uuids") if event.event_type == "delete" else None
            for uuid in {str(event.node_uuid), *map(str, subtree if isinstance(subtree, list) else ())}:
                self._events[uuid].append(event)
        self._changes: dict[object, tuple[ChangeRow, list[RevisionRow]]] = {}

    def add_live(self, uuid: UUID, state: Fields) -> NodeRow:
        steps = self._replay(uuid, state)
        if not steps or steps[-1].deleted or steps[-1].state != state:
            steps.append(Step(steps[-1].at if steps else self._born.get(uuid) or self._exported_at, state))
        self._record(uuid, steps)
        *_, written = takewhile(lambda step: step.state["content"] == state["content"], reversed(steps))
        return NodeRow(
            **state,
            uuid=uuid,
            version=len(steps),
            created_at=self._born.get(uuid) or steps[0].at,
            updated_at=steps[-1].at,
            content_written_at=written.at,
        )

    def add_deleted(self, uuid: UUID, glossary: list[str]) -> None:
        fallback = {"domain": "lore", "path": f"deleted_{uuid.hex}", "content": "", "disclosure": ""}
        steps = self._replay(uuid, fallback | {"glossary": glossary, "priority": DEFAULT_PRIORITY})
        if steps and not steps[-1].deleted:
            steps.append(Step(steps[-1].at, steps[-1].state, deleted=True))
        self._record(uuid, steps)

    def rows(self) -> tuple[list[ChangeRow], list[RevisionRow]]:
        ordered = sorted(self._changes.values(), key=lambda pair: (pair[0].created_at, pair[0].id))
        for number, (change, revisions) in enumerate(ordered, 1):
            change.id = number
            for revision in revisions:
                revision.change_id = number
        return [change for change, _ in ordered], [row for _, revisions in ordered for row in revisions]

    def _replay(self, uuid: UUID, last: Fields) -> list[Step]:
        events, texts = self._events[str(uuid)], self.texts[uuid]
        own = [event for event in events if event.node_uuid == uuid]
        state = last | ({"content": texts[0].content} if texts else {})
        for event in reversed(own):  # ends with the earliest known value of each field
            state = state | _address(event, event.before_snapshot) | _fields(event.before_snapshot)
        logged = {_fields(event.after_snapshot).get("content") for event in own}
        timeline: list[LoreText | LoreEvent] = [*(text for text in texts if text.content not in logged), *events]
        steps: list[Step] = []
        for entry in sorted(timeline, key=self._time):
            at = self._time(entry)
            if isinstance(entry, LoreText):
                step = Step(at, state | {"content": entry.content})
            else:
                step = Step(at, _after(entry, state) if entry.node_uuid == uuid else state, entry)
                step.deleted = entry.event_type == "delete"
            if not steps and step.deleted:  # an undo needs the revision before
                steps.append(Step(at, step.state))
            if not steps or (step.state, step.deleted) != (state, steps[-1].deleted):
                steps.append(step)
            state = step.state
        return steps

    def _record(self, uuid: UUID, steps: list[Step]) -> None:
        for version, (step, operation) in enumerate(zip(steps, _operations(steps), strict=True), 1):
            # A deleted subtree is one change, so that it comes back whole.
            key = step.event.id if step.event and step.deleted else (uuid, version)
            if key not in self._changes:
                change = ChangeRow(
                    id=0,
                    operation=operation,
                    actor=ACTOR,
                    client_type=client_type(step.event and step.event.details.get("client_type")),
                    session_id=session_id(step.event.session_id if step.event else ""),
                    created_at=step.at,
                )
                self._changes[key] = change, []
            change, revisions = self._changes[key]
            change.id = max(change.id, version)  # breaks ties in time until `rows` numbers them
            revisions.append(
                RevisionRow(**step.state, version=version, change_id=0, node_uuid=uuid, deleted=step.deleted)
            )

    def _time(self, row: LoreText | LoreEvent) -> datetime:
        return row.created_at or self._exported_at

    def _in_order(self, row: LoreText | LoreEvent) -> tuple[datetime, int]:
        return self._time(row), row.id


def _operations(steps: list[Step]) -> Iterator[Operation]:
    for before, step in zip([None, *steps], steps, strict=False):
        if step.deleted:
            yield Operation.DELETE
        elif before is None or before.deleted:
            yield Operation.CREATE
        else:
            moved = any(before.state[name] != step.state[name] for name in ("domain", "path"))
            yield Operation.MOVE if moved else Operation.UPDATE


def _after(event: LoreEvent, state: Fields) -> Fields:
    snapshot = event.before_snapshot if event.event_type == "delete" else event.after_snapshot
    state = state | _address(event, snapshot) | _fields(snapshot)
    added, removed = (each.get("keyword") for each in (event.after_snapshot, event.before_snapshot))
    terms = [term for term in (*state["glossary"], added) if isinstance(term, str) and term != removed]
    return state | {"glossary": tidy_glossary(terms)}


def _address(event: LoreEvent, snapshot: Mapping[str, Any]) -> Fields:
    uri = Uri.parse(snapshot["uri"]) if isinstance(snapshot.get("uri"), str) else Uri(event.domain, event.path)
    return dict(vars(fit_uri(uri.domain, uri.path))) if uri.path else {}


def _fields(snapshot: Mapping[str, Any]) -> Fields:
    fields: Fields = {name: str(snapshot[name] or "") for name in ("content", "disclosure") if name in snapshot}
    if "priority" in snapshot:
        fields["priority"] = fit_priority(snapshot["priority"])
    if isinstance(terms := snapshot.get("glossary_keywords"), list):
        fields["glossary"] = tidy_glossary(map(str, terms))
    return fields
