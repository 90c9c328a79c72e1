"""What an import tells its owner."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from common.digests import digest
from memories.diffs import Difference
from memories.uris import Uri

SESSION_PREFIX = "import:"

OnProgress = Callable[[float], None]  # takes the share that is done, from 0 to 1


class RemarkKind(TextChoices):
    """The most pressing first."""

    CREDENTIAL = "credential", _("Credentials")
    DIFFERS = "differs", _("Different in the library, and left alone")
    UNREADABLE = "unreadable", _("Could not be read")
    FITTED = "fitted", _("Changed to fit")
    RENAMED = "renamed", _("Renamed")
    SKIPPED = "skipped", _("Skipped")


@dataclass(frozen=True)
class Remark:
    kind: RemarkKind
    file: str
    text: str
    line: int | None = None

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True)
class FileEdit:
    uri: Uri
    file: str
    values: dict[str, Any]  # by field
    differences: list[Difference]


@dataclass
class Report:
    added: list[Uri] = field(default_factory=list)  # in a preview, those that would be
    unchanged: int = 0
    remarks: list[Remark] = field(default_factory=list)
    session_id: str = ""  # blank if nothing was written
    edits: list[FileEdit] = field(default_factory=list)
    are_edits_applied: bool = False

    @property
    def seal(self) -> str:
        return digest(self.edits)

    @property
    def groups(self) -> list[tuple[RemarkKind, list[Remark]]]:
        return [(kind, found) for kind in RemarkKind if (found := [each for each in self.remarks if each.kind == kind])]

    @property
    def activity_path(self) -> str:
        return f"/activity?{urlencode({'session': self.session_id}, safe=':')}"
