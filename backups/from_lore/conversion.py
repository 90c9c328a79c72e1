"""Lore's tables as ours, fitted around the memories that are already here. Nothing here touches the database."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID, uuid4, uuid5

from backups.format import NodeRow, Tables
from backups.from_lore.fitting import fit_priority, fit_uri, free_uri
from backups.from_lore.format import LoreBackup, LoreEdge, LorePath
from backups.from_lore.history import Fields, History
from memories.boot import BOOT_URIS
from memories.models import Node
from memories.policy import DEFAULT_PRIORITY, tidy_glossary
from memories.uris import Uri

NO_EDGE = UUID(int=0)


@dataclass
class Conversion:
    """Each of Lore's paths is either among `brought` or counted in `already_here`."""

    backup: LoreBackup
    present: Collection[Node]
    known: Collection[UUID]  # every node that is here or in the history, so that a second run brings nothing back
    brought: list[NodeRow] = field(default_factory=list)
    already_here: int = 0
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._history = History(self.backup)
        self._by_uuid = {node.uuid: node for node in self.present}
        self._by_uri: dict[Uri, Node | NodeRow] = {node.uri: node for node in self.present}
        self._glossaries: dict[UUID | None, list[str]] = defaultdict(list)
        for row in self.backup.tables.glossary_keywords:
            self._glossaries[row.node_uuid].append(row.keyword)

    def run(self) -> Tables:
        live = self._add_paths()
        parents = self._missing_parents()
        for uuid in [uuid for uuid in self._history.texts if uuid and uuid not in live and uuid not in self.known]:
            self._history.add_deleted(uuid, tidy_glossary(self._glossaries[uuid]))
        tables = self.backup.tables
        owners = {*live, *(text.node_uuid for text in tables.memories)} - {None}
        named = [text.node_uuid for text in tables.memories] + [event.node_uuid for event in tables.memory_events]
        if strays := sum(uuid not in owners for uuid in named):
            self.notes.append(f"Old texts or events that belong to no memory, and are not in the history: {strays:,}.")
        changes, revisions = self._history.rows()
        return Tables(nodes=[*self.brought, *parents], changes=changes, revisions=revisions, settings=[])

    def _add_paths(self) -> Collection[UUID]:
        edges = {edge.id: edge for edge in self.backup.tables.edges}
        first_uris: dict[UUID, Uri] = {}
        for path in sorted(self.backup.tables.paths, key=self._claim):
            old = Uri(path.domain, path.path)
            if (edge := edges.get(path.edge_id or 0)) is None:
                edge = LoreEdge(id=0, child_uuid=uuid5(NO_EDGE, str(old)))
                self.notes.append(f"{old.quoted} leads to no memory in Lore, and is empty.")
            uuid = edge.child_uuid
            if (first := first_uris.setdefault(uuid, old)) is not old:
                uuid = uuid5(uuid, str(old))
                self.notes.append(f"{old.quoted} was another path to {first.quoted}, and is now a copy of it.")
            self._add(old, uuid, edge)
        return first_uris.keys()

    def _claim(self, path: LorePath) -> tuple[object, ...]:
        """A valid URI is never displaced by one that had to be changed."""
        old = Uri(path.domain, path.path)
        return fit_uri(old.domain, old.path) != old, path.created_at or self.backup.created_at, old

    def _add(self, old: Uri, uuid: UUID, edge: LoreEdge) -> None:
        texts = self._history.texts[edge.child_uuid]
        current = [text for text in texts if not text.deprecated] or texts
        state: Fields = {
            "content": current[-1].content if current else "",
            "disclosure": edge.disclosure,
            "glossary": tidy_glossary(self._glossaries[edge.child_uuid]),
            "priority": fit_priority(edge.priority),
        }
        if uuid in self.known:
            self.already_here += 1
            if uuid not in self._by_uuid or any(getattr(self._by_uuid[uuid], name) != state[name] for name in state):
                self.notes.append(f"{old.quoted} came over earlier and differs now. This server's state is kept.")
            return
        wanted = fit_uri(old.domain, old.path)
        uri = free_uri(wanted, self._by_uri)
        if uri != old:
            cause = "is not a valid URI here" if uri == wanted else "is taken by a memory that is kept"
            self.notes.append(f"{old.quoted} {cause}, so Lore's is at {uri.quoted}.")
            if old in BOOT_URIS:
                self.notes.append(f"Sessions start with {old.quoted}, not {uri.quoted}. Copy over what they need.")
        if edge.priority not in (None, state["priority"]):
            self.notes.append(f"{uri.quoted} had priority {edge.priority}, and has {state['priority']}.")
        if not state["content"]:
            self.notes.append(f"{uri.quoted} has no content.")
        self._by_uri[uri] = node = self._history.add_live(uuid, state | vars(uri))
        self.brought.append(node)

    def _missing_parents(self) -> list[NodeRow]:
        parents = []
        for node in self.brought:
            uri = node.uri.parent
            while not uri.is_root and uri not in self._by_uri:
                empty = {"content": "", "disclosure": "", "glossary": [], "priority": DEFAULT_PRIORITY}
                self._by_uri[uri] = parent = self._history.add_live(uuid4(), empty | vars(uri))
                parents.append(parent)
                self.notes.append(f"{uri.quoted} was missing above {node.uri.quoted}, and is added, empty.")
                uri = uri.parent
        return parents
