"""What we read of Lore's backup file. Its ids are strings in one table and numbers in another."""

from typing import Annotated, Any
from uuid import UUID

from pydantic import BaseModel, BeforeValidator

from backups.format import Moment, SettingRow

LORE_FORMAT = "lore-backup-v1"

Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
# Events outlive the versions that wrote them, so their JSON may be anything.
Snapshot = Annotated[dict[str, Any], BeforeValidator(lambda value: value if isinstance(value, dict) else {})]


class Dated(BaseModel):
    created_at: Moment | None = None


class LoreNode(Dated):
    uuid: UUID


class LoreText(Dated):
    id: int
    node_uuid: UUID | None = None
    content: Text = ""
    deprecated: bool | None = False


class LoreEdge(Dated):
    id: int
    child_uuid: UUID
    priority: int | None = None
    disclosure: Text = ""


class LorePath(Dated):
    domain: Text
    path: Text
    edge_id: int | None = None


class LoreKeyword(BaseModel):
    keyword: Text
    node_uuid: UUID | None = None


class LoreEvent(Dated):
    id: int
    event_type: Text
    node_uuid: Annotated[UUID | None, BeforeValidator(lambda value: value or None)] = None
    domain: Text = ""
    path: Text = ""
    session_id: Text = ""
    before_snapshot: Snapshot = {}
    after_snapshot: Snapshot = {}
    details: Snapshot = {}


class LoreTables(BaseModel):
    nodes: list[LoreNode]
    memories: list[LoreText]
    edges: list[LoreEdge]
    paths: list[LorePath]
    glossary_keywords: list[LoreKeyword] = []
    app_settings: list[SettingRow] = []
    memory_events: list[LoreEvent] = []


class LoreBackup(BaseModel):
    created_at: Moment
    tables: LoreTables
    stats: dict[str, int] = {}
