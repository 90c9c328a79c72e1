"""One conversation in the order in which it happened: recalls with their lines, opens, hints and writes."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Prefetch, QuerySet
from django.db.models.functions import Left

from access.acting import acting_person
from analytics.models import LoggedRecall, Opening, SaveHint
from memories.models import Change, Node, Revision
from memories.uris import Uri

MOMENTS_PER_PAGE = 200
PROMPT_CHARS = 400
TOUCHED_LISTED = 3


@dataclass(frozen=True)
class Moment:
    kind: str
    row: Any
    uri: Uri | None  # of the memory that was opened, or that a hint named, if it still exists


@dataclass(frozen=True)
class Timeline:
    moments: list[Moment]
    continues_after: datetime | None


def timeline(session_id: str, after: datetime | None = None) -> Timeline:
    touched = Revision.objects.only("change", "node_uuid", "domain", "path").order_by("pk")[:TOUCHED_LISTED]
    sources: dict[str, QuerySet[Any]] = {
        "recall": LoggedRecall.objects.defer("prompt", "block", "ranking")
        .annotate(start=Left("prompt", PROMPT_CHARS))
        .prefetch_related("lines"),
        "hint": SaveHint.objects.all(),
        "open": Opening.objects.all(),
        "write": Change.objects.annotate(size=Count("revisions")).prefetch_related(
            Prefetch("revisions", touched, to_attr="touched")
        ),
    }
    wanted = {"person": acting_person(), "session_id": session_id} | ({"created_at__gt": after} if after else {})
    rows = [
        (kind, row)
        for kind, source in sources.items()
        for row in source.filter(**wanted).order_by("created_at")[: MOMENTS_PER_PAGE + 1]
    ]
    rows.sort(key=lambda pair: pair[1].created_at)
    page = [(kind, row, getattr(row, "node_uuid", None)) for kind, row in rows[:MOMENTS_PER_PAGE]]
    nodes = Node.objects.filter(uuid__any=[uuid for *_, uuid in page if uuid]).only("uuid", "domain", "path")
    uris: dict[Any, Uri] = {node.uuid: node.uri for node in nodes}
    moments = [Moment(kind, row, uris.get(uuid)) for kind, row, uuid in page]
    return Timeline(moments, moments[-1].row.created_at if len(rows) > MOMENTS_PER_PAGE else None)
