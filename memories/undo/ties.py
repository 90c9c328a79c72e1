"""A split or a merge moves text between memories, so taking back only a part of it would lose that text.

So does a team's move between personal and shared memories, which deletes on one side and creates on the other.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import timedelta
from itertools import pairwise
from uuid import UUID

from django.db.models import Q

from access.clients import ADMIN
from memories.models import Change, Revision

Operation = Change.Operation

ONE_REQUEST = timedelta(seconds=5)


def ties_of(change_ids: Collection[int]) -> tuple[set[int], list[set[UUID]]]:
    """The changes to take back, and the groups of their memories that go back together or not at all."""
    named = Revision.objects.filter(change__id__any=list(change_ids))
    compounds = _compounds_of(list(named.values_list("node_uuid", flat=True).distinct()))
    undos = _members(named.filter(change__operation=Operation.UNDO).values_list("change", flat=True).distinct())
    members = _members({pk for compound in compounds for pk in compound})
    whole, ties = set(change_ids), []
    for compound in compounds:
        family = {node_uuid for pk in compound for node_uuid in members[pk]}
        if any(pk in change_ids for pk in compound):
            whole.update(compound)
            ties.append(family)
        # Taking back its undo moves the text once more.
        ties += [shared for touched in undos.values() if len(shared := family & touched) > 1]
    return whole, ties


def _members(change_ids: Iterable[int]) -> dict[int, set[UUID]]:
    members = defaultdict(set)
    for pk, node_uuid in Revision.objects.filter(change__id__any=list(change_ids)).values_list("change", "node_uuid"):
        members[pk].add(node_uuid)
    return members


def _compounds_of(node_uuids: list[UUID]) -> set[tuple[int, ...]]:
    """The changes of each split and merge that these memories were ever in."""
    theirs = Revision.objects.filter(node_uuid__any=node_uuids)
    moved_across = Q(change__operation=Operation.MOVE, deleted=True)
    joined = theirs.filter(Q(change__operation__in=[Operation.SPLIT, Operation.MERGE]) | moved_across).values_list(
        "change"
    )
    by_staff = set(theirs.filter(change__client_type=ADMIN).values_list("change", flat=True).distinct())
    near = Change.objects.filter(pk__any=[pk + step for pk in by_staff for step in (-1, 0, 1)], client_type=ADMIN)
    pairs = pairwise(near.order_by("pk"))
    return {*joined, *((first.pk, second.pk) for first, second in pairs if _are_halves(first, second))}


def _are_halves(first: Change, second: Change) -> bool:
    """Older history, which a backup can still bring, holds a split or a merge as two changes in a row."""
    if (first.pk + 1, first.actor, first.session_id) != (second.pk, second.actor, second.session_id):
        return False
    if second.created_at - first.created_at > ONE_REQUEST:
        return False
    if (first.operation, second.operation) == (Operation.DELETE, Operation.UPDATE):
        return bool(first.session_id)  # only Dream merged, and only its changes by staff name a conversation
    if (first.operation, second.operation) == (Operation.UPDATE, Operation.CREATE):
        edited, made = (change.revisions.only("change", "domain", "path") for change in (first, second))
        return {child.uri.parent for child in made} == {parent.uri for parent in edited}
    return False
