"""Reads of the history, for the activity pages. They load the text of only those revisions that are shown."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils.translation import gettext as _

from common.errors import Invalid
from memories.diffs import Difference, made_by
from memories.models import Change, Revision, within
from memories.uris import Uri


@dataclass(frozen=True)
class Touch:
    """What one change did to one memory."""

    revision: Revision
    differences: list[Difference]
    returned: bool


def revisions_about(uri: Uri) -> QuerySet[Revision]:
    """Of every memory that was ever at or under this address, so that a move away from it shows too."""
    there = Revision.objects.filter(Q(domain=uri.domain) if uri.is_root else within(uri))
    # A list, not a subquery: just after an import of 10,000, the join took seconds.
    return Revision.objects.filter(node_uuid__any=list(there.values_list("node_uuid", flat=True).distinct()))


def changes_matching(
    session: str = "", actor: str = "", about: QuerySet[Revision] | None = None, person: str = ""
) -> QuerySet[Change]:
    changes = Change.objects.order_by("-created_at", "-pk").prefetch_related("person")
    if person:
        changes = changes.filter(person__name=person)
    if session:
        changes = changes.filter(session_id=session)
    if actor:
        changes = changes.filter(actor=actor)
    if about is not None:
        changes = changes.filter(pk__any=list(about.values_list("change", flat=True).distinct()))
    return changes


def changes_of_conversation(session: str, person: str = "") -> QuerySet[Change]:
    """Two people may send the same id, and an undo must not take one's work back with the other's."""
    changes = changes_matching(session, person=person)
    if changes.exclude(person=None).order_by().values("person").distinct().count() > 1:
        raise Invalid(_("Several people used that conversation's id. Filter the Activity page by person first."))
    return changes


def revision_ids(changes: Iterable[Change], about: QuerySet[Revision] | None = None) -> dict[int, list[int]]:
    """By the id of their change, in the order of their URIs."""
    ids: dict[int, list[int]] = {change.pk: [] for change in changes}
    revisions = (Revision.objects if about is None else about).filter(change__id__any=list(ids))
    for change_id, pk in revisions.order_by("change", "domain", "path").values_list("change", "pk"):
        ids[change_id].append(pk)
    return ids


def touches(revisions: Iterable[int]) -> dict[int, Touch]:
    """By the revisions' ids, in their order."""
    ids = list(revisions)
    earlier = Revision.objects.filter(node_uuid=OuterRef("node_uuid"), version__lt=OuterRef("version"))
    rows = Revision.objects.filter(pk__any=ids).annotate(
        earlier=Subquery(earlier.order_by("-version").values("pk")[:1])
    )
    earlier_of = dict(rows.values_list("pk", "earlier"))
    loaded = Revision.objects.in_bulk([*earlier_of, *filter(None, earlier_of.values())])
    pairs = {pk: (loaded[pk], loaded.get(earlier_of[pk])) for pk in ids if pk in loaded}
    return {
        pk: Touch(revision, made_by(revision, before), bool(before and before.deleted))
        for pk, (revision, before) in pairs.items()
    }
