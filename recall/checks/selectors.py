"""Checks as pages show them."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Case, QuerySet, When
from django.db.models.functions import MD5, Left

from analytics.models import LoggedRecall
from memories.models import Revision
from memories.uris import Uri
from recall.checks.models import Result, SavedCheck
from recall.checks.services import as_saved

START_CHARS = 200

Marks = dict[UUID, bool]  # whether a prompt should recall each memory that it has a check for


def failing_first() -> QuerySet[SavedCheck]:
    """Each with the `start` of its prompt."""
    rank = Case(When(result=Result.FAILS, then=0), When(result=Result.UNJUDGED, then=1), default=2)
    return SavedCheck.objects.defer("prompt").annotate(start=Left("prompt", START_CHARS)).order_by(rank, "-pk")


def addresses_of(checks: Iterable[SavedCheck]) -> dict[UUID, Uri]:
    """Where each one's memory is, or was until it was deleted."""
    revisions = Revision.objects.filter(node_uuid__any=[check.node_uuid for check in checks])
    latest = revisions.order_by("node_uuid", "-version").distinct("node_uuid")
    return {key: Uri(domain, path) for key, domain, path in latest.values_list("node_uuid", "domain", "path")}


def marks_of(prompt: str, project: str) -> Marks:
    return dict(SavedCheck.objects.filter(prompt=as_saved(prompt), project=project).values_list("node_uuid", "should"))


def marks_in_log(entries: Iterable[LoggedRecall]) -> dict[UUID, Marks]:
    """By query id, for the entries that have a prompt. Digests spare reading a page of pasted logs."""
    logged = LoggedRecall.objects.filter(pk__any=[entry.pk for entry in entries]).exclude(prompt="")
    keys = {
        pk: (digest, next(iter(projects), ""))
        for pk, digest, projects in logged.values_list("pk", MD5("prompt"), "projects")
    }
    found: dict[tuple[str, str], Marks] = {key: {} for key in keys.values()}
    for digest, project, node_uuid, should in SavedCheck.objects.values_list(
        MD5("prompt"), "project", "node_uuid", "should"
    ):
        if (digest, project) in found:
            found[digest, project][node_uuid] = should
    return {pk: found[key] for pk, key in keys.items()}
