"""The backup file, as docs/backups.md describes it. It changes only with VERSION, whatever the database does."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from datetime import UTC, datetime
from typing import Annotated, Any, Final, Literal
from uuid import UUID

from django.utils.translation import gettext as _
from pydantic import AfterValidator, AwareDatetime, BaseModel, Field

from common.digests import digest
from common.errors import Invalid
from common.text import clip
from memories.models import Change
from memories.uris import Uri, check_domain, check_size

FORMAT: Final = "lore-server-backup"
VERSION = 3
OPERATIONS_SINCE_3 = (Change.Operation.SPLIT, Change.Operation.MERGE, Change.Operation.SYNC)
UNNAMED = ""  # the one person of a file that names none
# Wider than the rule for new titles, which Lore's older memories may break, but nothing that forges a recall line.
UNFIT_IN_TITLE = re.compile(r'[\s\x00-\x1f\x7f-\x9f|<>"`]+')


def _in_utc(moment: datetime) -> datetime:
    if not 1900 <= moment.year <= 9000:  # nearer the ends, a change of time zone overflows
        raise ValueError("the year must be from 1900 to 9000")
    return moment.astimezone(UTC)


Moment = Annotated[AwareDatetime, AfterValidator(_in_utc)]


class PersonRow(BaseModel):
    name: str = Field(min_length=1, max_length=150, pattern=r"^[^\x00-\x1f\x7f-\x9f`]+$")


class State(BaseModel):
    domain: str
    path: str
    person: str | None = None
    content: str
    disclosure: str
    glossary: list[str]
    examples: list[str] = []
    likely_prompts: list[str] = []
    paths: list[str] = []
    priority: int = Field(ge=0, lt=2**31)
    version: int = Field(ge=1, lt=2**30)
    source_file: str = ""
    source_line: int = Field(0, ge=0, lt=2**31)

    @property
    def uri(self) -> Uri:
        return Uri(self.domain, self.path)


class NodeRow(State):
    uuid: UUID
    created_at: Moment
    updated_at: Moment
    content_written_at: Moment
    source_digest: str = ""


class ChangeRow(BaseModel):
    id: int
    operation: Change.Operation
    person: str | None = None
    actor: str
    approver: str = ""
    client_type: str
    session_id: str
    created_at: Moment


class RevisionRow(State):
    change_id: int
    node_uuid: UUID
    deleted: bool


class SettingRow(BaseModel):
    key: str
    value: Any


class CheckRow(BaseModel):
    person: str | None = None
    prompt: str
    project: str
    node_uuid: UUID
    should: bool
    created_at: Moment


class RepositoryRow(BaseModel):
    root_uuid: UUID
    remote: str
    commit: str
    committed_at: Moment
    earlier_commits: list[str]
    stamp: str
    turn: int = Field(ge=0, lt=2**30)
    synced_at: Moment


class Tables(BaseModel):
    nodes: list[NodeRow]
    changes: list[ChangeRow]
    revisions: list[RevisionRow]
    settings: list[SettingRow]
    checks: list[CheckRow] = []
    repositories: list[RepositoryRow] = []
    people: list[PersonRow] = []

    def holder_of(self, row: State) -> str | None:
        return (row.person or UNNAMED) if row.uri.is_personal else None

    def maker_of(self, row: ChangeRow) -> str | None:
        return row.person if self.people else UNNAMED

    def least_version(self) -> int:
        """An older server takes a file from which it would drop nothing, as after an upgrade, and refuses any other."""
        states = (*self.nodes, *self.revisions)
        if (
            self.repositories
            or len(self.people) > 1
            or any(row.likely_prompts or row.paths or row.source_file for row in states)
            or any(row.operation in OPERATIONS_SINCE_3 or row.approver for row in self.changes)
        ):
            return 3
        return 2 if self.checks or any(row.examples for row in states) else 1

    def counts(self) -> dict[str, int]:
        return {name: len(rows) for name, rows in self}


class Backup(BaseModel):
    format: Literal["lore-server-backup"]
    version: int = Field(ge=1, strict=True)
    created_at: Moment
    tables: Tables
    stats: dict[str, int]


def check_counts(stated: dict[str, int], found: dict[str, int]) -> None:
    for name, count in found.items():
        if stated.get(name, count) != count:
            raise damaged(f"`stats` counts {stated[name]} rows of `{name}`, but there are {count}.")


def check_library(tables: Tables) -> None:
    """Refuse rows that are valid alone but do not make a library."""
    _check_people(tables)
    _check_unique("the node", (node.uuid for node in tables.nodes))
    _check_unique("the change", (change.id for change in tables.changes))
    _check_unique("the revision", (f"{row.node_uuid} v{row.version}" for row in tables.revisions))
    checks = (f"{row.node_uuid} {digest(row.person, row.project, row.prompt)}" for row in tables.checks)
    _check_unique("the check", checks)  # not by its prompt, which may be personal
    parts: dict[str | None, list[NodeRow | RevisionRow]] = defaultdict(list)
    rows: list[NodeRow | RevisionRow] = [*tables.nodes, *tables.revisions]
    for row in rows:
        parts[tables.holder_of(row)].append(row)
    changes, versions = {change.id for change in tables.changes}, {node.uuid: node.version for node in tables.nodes}
    for name, part in parts.items():
        try:
            _check_tree(part, changes, versions)
        except Invalid:
            if name and len(tables.people) > 1:  # the cause gives a URI, which is not for the owner who restores
                raise damaged(f"The personal memories of `{name}` do not make a tree with its history.") from None
            raise


def _check_people(tables: Tables) -> None:
    _check_unique("the person", (row.name for row in tables.people))
    names = {row.name for row in tables.people} or {UNNAMED}
    holders = {(row.uuid, tables.holder_of(row)) for row in tables.nodes}
    holders |= {(row.node_uuid, tables.holder_of(row)) for row in tables.revisions}
    named = {name for _uuid, name in holders} | {row.person for row in tables.changes}
    if (named | {row.person for row in tables.checks}) - names - {None}:
        raise damaged("A row belongs to someone who is not among `people`.")
    _check_unique("a person of", (node_uuid for node_uuid, name in holders if name))


def _check_tree(rows: list[NodeRow | RevisionRow], changes: set[int], versions: dict[UUID, int]) -> None:
    """Of the shared memories, or of one person's."""
    live = [row.uri for row in rows if isinstance(row, NodeRow)]
    _check_unique("the URI", live)
    for uri in {row.uri for row in rows}:
        check_domain(uri.domain)
        check_size(uri, is_new=False)
        if not all(uri.path.split("/")) or UNFIT_IN_TITLE.search(uri.path):
            raise damaged(f"{uri.quoted} is not a valid URI.")
    uris = set(live)
    for uri in uris:
        if not uri.parent.is_root and uri.parent not in uris:
            raise damaged(f"{uri.quoted} has no parent.")
    for row in (row for row in rows if isinstance(row, RevisionRow)):
        if row.change_id not in changes:
            raise damaged(f"A revision of {row.uri.quoted} belongs to no change.")
        if row.version > versions.get(row.node_uuid, row.version):  # the next edit would collide with it
            raise damaged(f"{row.uri.quoted} is older than its history.")


def damaged(cause: str) -> Invalid:
    return Invalid(_("The backup is damaged, so nothing was changed. %(cause)s Use another copy.") % {"cause": cause})


def _check_unique(what: str, keys: Iterable[Hashable]) -> None:
    for key, count in Counter(keys).items():
        if count > 1:
            raise damaged(f"It holds {what} `{clip(str(key), 200)}` {count} times.")
