"""A file's rows between reading and loading. They lie on disk, with the keys by which they are checked and ordered."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Self, TypeVar
from uuid import UUID

import pydantic

from backups.format import (
    ROWS,
    UNNAMED,
    ChangeRow,
    CheckRow,
    NodeRow,
    PersonRow,
    RepositoryRow,
    RevisionRow,
    SettingRow,
    State,
    Tables,
    damaged,
)
from backups.scratch import Scratch
from common.digests import digest
from web.replies import describe_problems

Row = TypeVar("Row", bound=pydantic.BaseModel)
NAMES = {model: name for name, model in ROWS.items()}

# `states` has the nodes and the revisions; only a revision has a `change`. A shared one has no `holder`.
SCHEMA = """
create table entries (id integer primary key, name text, json text);
create index entries_by_name on entries (name);
create table states (entry integer, uuid text, holder text, domain text, path text, parent text, depth integer,
                     version integer, change integer);
create table changes (entry integer, id integer, person text, maker text, at text, actor text);
create table checks (uuid text, person text, digest text);
create view nodes as select * from states where change is null;
create view revisions as select * from states where change is not null;
"""
INDEXES = (
    "create index states_by_uuid on states (uuid, version)",
    "create index nodes_by_uri on states (domain, path, holder) where change is null",
    "create index changes_by_id on changes (id)",
    "create index changes_by_time on changes (at, actor)",
)


class StagedTables:
    """Rows are added as JSON, since a file may name its format last. `validate` then takes them for ours."""

    def __init__(self) -> None:
        self.scratch = Scratch(SCHEMA)
        self.people: list[PersonRow] = []
        self.settings: list[SettingRow] = []

    @classmethod
    def of(cls, tables: Tables) -> Self:
        staged = cls()
        for name, rows in tables:
            staged.put(name, (row.model_dump_json() for row in rows))
        staged.validate()
        return staged

    def put(self, name: str, rows: Iterable[str]) -> None:
        self.scratch.run("delete from entries where name = ?", name)  # of two equal keys in JSON, the last counts
        self.scratch.run_for_each("insert into entries (name, json) values (?, ?)", ((name, row) for row in rows))

    def texts(self, name: str) -> Iterator[str]:
        return (text for _entry, text in self._entries(name))

    def count(self, name: str) -> int:
        return int(self.scratch.first("select count(*) from entries where name = ?", name))

    def validate(self) -> None:
        self.people, self.settings = list(self.rows(PersonRow)), list(self.rows(SettingRow))
        for rows in (self._validated(NodeRow), self._validated(RevisionRow)):
            states = (self._keys_of(entry, row) for entry, row in rows)
            self.scratch.run_for_each("insert into states values (?, ?, ?, ?, ?, ?, ?, ?, ?)", states)
        changes = (
            (entry, row.id, row.person, self.maker_of(row), str(row.created_at), row.actor)
            for entry, row in self._validated(ChangeRow)
        )
        self.scratch.run_for_each("insert into changes values (?, ?, ?, ?, ?, ?)", changes)
        checks = (
            (str(row.node_uuid), row.person, digest(row.person, row.project, row.prompt)) for row in self.rows(CheckRow)
        )
        self.scratch.run_for_each("insert into checks values (?, ?, ?)", checks)
        list(self.rows(RepositoryRow))
        for statement in INDEXES:
            self.scratch.run(statement)

    def rows(self, model: type[Row]) -> Iterator[Row]:
        return (row for _entry, row in self._validated(model))

    def levels(self) -> Iterator[Iterator[NodeRow]]:
        """From the top of the tree down."""
        for (depth,) in list(self.scratch.run("select distinct depth from nodes order by 1")):
            yield self._picked(NodeRow, "select entry from nodes where depth = ? order by entry", depth)

    def changes_in_order(self) -> Iterator[ChangeRow]:
        return self._picked(ChangeRow, "select entry from changes order by id")

    def holder_of(self, row: State) -> str | None:
        return (row.person or UNNAMED) if row.uri.is_personal else None

    def maker_of(self, row: ChangeRow) -> str | None:
        return row.person if self.people else UNNAMED

    def last_holder_of(self, node_uuid: UUID) -> str | None:
        sql = "select holder from revisions where uuid = ? order by version desc limit 1"
        holder: str | None = self.scratch.first(sql, str(node_uuid))
        return holder

    def has_node(self, node_uuid: UUID) -> bool:
        return bool(self.scratch.first("select 1 from nodes where uuid = ?", str(node_uuid)))

    def has_node_or_history(self, node_uuid: UUID) -> bool:
        return bool(self.scratch.first("select 1 from states where uuid = ?", str(node_uuid)))

    def ever_personal(self) -> Iterator[UUID]:
        rows = self.scratch.run("select distinct uuid from revisions where holder is not null")
        return (UUID(node_uuid) for (node_uuid,) in rows)

    def holders(self) -> set[str | None]:
        """Of any node or revision."""
        return {holder for (holder,) in self.scratch.run("select distinct holder from states")}

    def nodes_by_holder(self) -> Counter[str | None]:
        return Counter(dict(self.scratch.run("select holder, count(*) from nodes group by 1")))

    def makers_at(self, moment: datetime, actor: str) -> Iterator[tuple[str | None, int]]:
        """Who made changes at that very moment in UTC under that name, and how many."""
        sql = "select maker, count(*) from changes where at = ? and actor = ? group by 1"
        return self.scratch.run(sql, str(moment), actor)

    def _entries(self, name: str) -> Iterator[tuple[int, str]]:
        return self.scratch.run("select id, json from entries where name = ? order by id", name)

    def _validated(self, model: type[Row]) -> Iterator[tuple[int, Row]]:
        for number, (entry, text) in enumerate(self._entries(name := NAMES[model])):
            try:
                yield entry, model.model_validate_json(text)
            except pydantic.ValidationError as error:
                raise damaged(f"In `tables.{name}.{number}`: {describe_problems(error)}") from error

    def _picked(self, model: type[Row], sql: str, *parameters: object) -> Iterator[Row]:
        for (entry,) in self.scratch.run(sql, *parameters):
            yield model.model_validate_json(self.scratch.first("select json from entries where id = ?", entry))

    def _keys_of(self, entry: int, row: NodeRow | RevisionRow) -> tuple[object, ...]:
        node_uuid, change = (row.node_uuid, row.change_id) if isinstance(row, RevisionRow) else (row.uuid, None)
        place = row.domain, row.path, row.uri.parent.path, row.path.count("/")
        return entry, str(node_uuid), self.holder_of(row), *place, row.version, change


@dataclass(frozen=True)
class Backup:
    """One of ours, checked."""

    version: int
    created_at: datetime
    tables: StagedTables
