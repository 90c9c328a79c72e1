"""The backup file, as docs/backups.md describes it. It changes only with VERSION, whatever the database does."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Final, Literal, get_args
from uuid import UUID

from django.utils.translation import gettext as _
from pydantic import AfterValidator, AwareDatetime, BaseModel, Field

from common.errors import Invalid
from memories.models import Change
from memories.uris import Uri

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
ChangeId = Annotated[int, Field(ge=-(2**63), lt=2**63)]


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
    id: ChangeId
    operation: Change.Operation
    person: str | None = None
    actor: str
    approver: str = ""
    client_type: str
    session_id: str
    created_at: Moment


class RevisionRow(State):
    change_id: ChangeId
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


ROWS: dict[str, type[BaseModel]] = {name: get_args(field.annotation)[0] for name, field in Tables.model_fields.items()}


class Outline(BaseModel):
    """The whole file. The reader takes the rows out of it, and validates them one at a time."""

    format: Literal["lore-server-backup"]
    version: int = Field(ge=1, strict=True)
    created_at: Moment
    tables: Tables
    stats: dict[str, int]


def least_version(row: BaseModel) -> int:
    """An older server takes a file from which it would drop nothing, as after an upgrade, and refuses any other.

    Several people need version 3 too.
    """
    if isinstance(row, State):
        return 3 if row.likely_prompts or row.paths or row.source_file else 2 if row.examples else 1
    if isinstance(row, ChangeRow):
        return 3 if row.operation in OPERATIONS_SINCE_3 or row.approver else 1
    return 3 if isinstance(row, RepositoryRow) else 2 if isinstance(row, CheckRow) else 1


def damaged(cause: str) -> Invalid:
    return Invalid(_("The backup is damaged, so nothing was changed. %(cause)s Use another copy.") % {"cause": cause})
