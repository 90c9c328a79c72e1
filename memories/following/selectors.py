"""What a project follows."""

from collections.abc import Sequence
from typing import NamedTuple

from memories.models import FollowedRepository, Node
from memories.transfer.destinations import Checkout, under_project
from memories.uris import Uri


class Following(NamedTuple):
    repository: FollowedRepository
    root: Node

    def digests(self) -> dict[str, str]:
        """By file."""
        holders = Node.objects.subtree(self.root.uri).followed().filter(source_line=0)
        return dict(holders.exclude(source_file__endswith="/").values_list("source_file", "source_digest"))


def project_named(names: Sequence[str]) -> Uri:
    """The stored project that one of them names, or else where it would be made."""
    return under_project(Checkout(names, folders=()))


def following_of(project: Uri) -> Following | None:
    roots = Node.objects.subtree(project).followed().filter(uuid__in=FollowedRepository.objects.values("root_uuid"))
    root = roots.filter(parent__path=project.path).first()
    return Following(FollowedRepository.objects.get(root_uuid=root.uuid), root) if root else None
