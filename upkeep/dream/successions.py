"""What was expected of a merged or split memory passes to its heirs, and comes back when that is undone."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q

from common.digests import digest
from memories.heirs import closest
from memories.models import Node, Revision
from memories.services import writing
from recall.checks.models import SavedCheck
from upkeep.dream.models import Action, Proposal, Succession


def prompt_key(prompt: str, project: str) -> str:
    """Stands for a check's prompt, so that deleting the check leaves no copy of it."""
    return digest(project, prompt)


def record_split(family: Sequence[Node]) -> None:
    """One that the owner made by hand, and that had no trial."""
    record_successions(Action.SPLIT, family[0].uuid, family, {})


def record_successions(action: str, origin: UUID, family: Sequence[Node], best_places: Mapping[str, int]) -> None:
    """`best_places` says, by a prompt's key, which of the family did best in the trial."""
    checks = _checks_on(origin)
    places = {key: best_places.get(key, closest(check.prompt, family)) for key, check in checks}
    for place, heir in enumerate(family):
        if heir.uuid != origin:
            passing = {
                key: {"should": check.should}
                for key, check in checks
                # No child should answer what the parent should not.
                if not check.should or places[key] == place
            }
            _hand_over(
                Succession(action=action, origin=origin, heir=heir.uuid, person_id=heir.person_id, checks=passing)
            )


def follow_successions(went_back: Collection[UUID] = ()) -> None:
    """A memory that returns takes its checks back. One that goes passes them on only if an undo took its text along.

    `went_back` holds the memories of that undo. After a plain delete a check stays where it is, and fails.
    """
    origin, heir = (Exists(Node.everyones.filter(uuid=OuterRef(name))) for name in ("origin", "heir"))
    merge, split = Q(action=Action.MERGE), Q(action=Action.SPLIT)
    merged_on = Exists(Succession.objects.filter(merge, origin=OuterRef("heir"), in_force=True))
    unsplit = Q(heir__any=list(went_back)) | Q(origin__any=list(went_back))
    lapsed = Succession.objects.filter(merge & origin | split & unsplit & origin & ~heir & ~merged_on, in_force=True)
    remerged = merge & Q(origin__any=list(went_back)) & ~origin
    begun = Succession.objects.filter((remerged | split) & heir, in_force=False)
    if lapsed.exists() or begun.exists():
        with writing():
            for succession in lapsed.order_by("-pk"):
                if succession.action == Action.MERGE or _went_into(succession.origin, succession.heir, went_back):
                    _take_back(succession)
            for succession in begun.order_by("pk"):
                if succession.action == Action.SPLIT or _went_into(succession.heir, succession.origin, went_back):
                    _hand_over(succession)


def heirs_by_origin() -> dict[UUID, list[UUID]]:
    """Heirs of heirs too. Some may have been deleted since."""
    seen = Succession.objects.filter(Exists(Revision.objects.filter(node_uuid=OuterRef("origin"))), in_force=True)
    heirs: dict[UUID, list[UUID]] = {}
    for origin, heir in seen.order_by("-pk").values_list("origin", "heir"):
        heirs[origin] = [*heirs.get(origin, []), heir, *heirs.get(heir, [])]
    return heirs


def remove_splits_that_made(node_uuids: Sequence[UUID]) -> None:
    """For a purge. A proposal holds its children's text, but its keys lead only to the memories that the model read."""
    parents = Succession.objects.filter(action=Action.SPLIT, heir__in=node_uuids).values("origin")
    Proposal.everyones.filter(action=Action.SPLIT, first__node_uuid__in=parents).delete()


def _went_into(stays: UUID, gone: UUID, went_back: Collection[UUID]) -> bool:
    """Whether the undo gave the text of one memory to the other. It may not have had to change them both."""
    if stays in went_back and gone in went_back:
        return True
    contents = Revision.everyones.order_by("version").values_list("content", flat=True)
    theirs, held = contents.filter(node_uuid=gone), contents.filter(node_uuid=stays).last() or ""
    return any(text and text in held for text in (theirs.first(), theirs.last()))


def _hand_over(succession: Succession) -> None:
    for key, check in _checks_on(succession.origin):
        if (passing := succession.checks.get(key)) is not None:
            # If the heir has its own check of this prompt, that one stands.
            passing.update(should=check.should, copied=_copy(check, succession.heir, check.should))
            if check.should or succession.action == Action.MERGE:
                check.delete()
    succession.in_force = True
    succession.save()


def _take_back(succession: Succession) -> None:
    for key, check in _checks_on(succession.heir):
        if (passing := succession.checks.get(key)) is not None:
            copied = passing.pop("copied", False)
            _copy(check, succession.origin, check.should if copied else passing["should"])
            if copied:
                check.delete()
    succession.in_force = False
    succession.save()


def _copy(check: SavedCheck, node_uuid: UUID, should: bool) -> bool:
    fields: dict[str, Any] = {"should": should, "created_at": check.created_at}
    return SavedCheck.everyones.get_or_create(
        fields, person=check.person, prompt=check.prompt, project=check.project, node_uuid=node_uuid
    )[1]


def _checks_on(node_uuid: UUID) -> list[tuple[str, SavedCheck]]:
    """Everyone's, each with the key of its prompt."""
    return [
        (prompt_key(check.prompt, check.project), check) for check in SavedCheck.everyones.filter(node_uuid=node_uuid)
    ]
