"""Which memories are examined, and reading them a batch at a time. One survey covers everyone's."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Left, Length

from memories.boot import BOOT_URIS
from memories.index.words import terms
from memories.models import Node, NodeQuerySet
from memories.uris import Uri
from upkeep.findings.models import FindingKind

COMPARED_CHARS = 2000
FOLDER_CHARS = 250  # a parent with no more text than this only introduces its children
READ_CHARS = 8000

Facts = dict[str, Any]


@dataclass
class Subject:
    id: int
    uuid: UUID
    domain: str
    path: str
    version: int
    disclosure: str
    glossary: list[str]
    content_written_at: datetime
    start: str  # of its content

    @property
    def uri(self) -> Uri:
        return Uri(self.domain, self.path)

    @property
    def is_boot(self) -> bool:
        return self.uri in BOOT_URIS

    @property
    def mark(self) -> "Mark":
        return Mark(self.uuid, self.version)

    @cached_property
    def terms(self) -> set[str]:
        return set(terms(self.start[:COMPARED_CHARS]))


class Mark(NamedTuple):
    """A memory as it was judged."""

    uuid: UUID
    version: int


@dataclass
class Flaw:
    """A finding before it is weighed. What the text shows holds until an edit; the log is read anew each time."""

    kind: FindingKind
    node: Mark
    other: Mark | None = None
    text: Facts = field(default_factory=dict)
    log: Facts = field(default_factory=dict)
    asker: int | None = None  # the person whose prompts show it


def without_folders() -> NodeQuerySet:
    has_children = Exists(Node.everyones.filter(parent=OuterRef("pk")))
    return Node.everyones.alias(size=Length(Left("content", FOLDER_CHARS + 1))).exclude(
        has_children, size__lte=FOLDER_CHARS
    )


def ordinary_memories() -> QuerySet[Node]:
    """A boot memory is always sent and never recalled, so its cues and its priority do not matter."""
    return without_folders().exclude(pk__in=Node.everyones.at(BOOT_URIS))


def read_subjects(nodes: QuerySet[Node]) -> list[Subject]:
    columns = ("id", "uuid", "domain", "path", "version", "disclosure", "glossary", "content_written_at")
    return [Subject(*row) for row in nodes.values_list(*columns, Left("content", READ_CHARS))]


def subjects_with_ids(ids: Iterable[int]) -> list[Subject]:
    return read_subjects(Node.everyones.filter(pk__any=ids))
