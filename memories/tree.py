"""The part of the tree that is drawn beside a memory: the way down to it, and what lies along that way."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef

from memories.models import Node
from memories.selectors import domains
from memories.uris import Uri

SIBLINGS_DRAWN = 30


@dataclass(frozen=True)
class Branch:
    uri: Uri
    depth: int
    has_children: bool = True
    is_open: bool = False
    left_out: int = 0  # not a memory, but a link to this many more children of `uri`


def tree_around(current: Uri | None) -> list[Branch]:
    names = [row["domain"] for row in domains()]
    return [branch for name in names for branch in _branches(Uri(name, ""), None, 0, True, current)]


def _branches(uri: Uri, node_id: int | None, depth: int, has_children: bool, current: Uri | None) -> list[Branch]:
    if not (has_children and current and uri.contains(current)):
        return [Branch(uri, depth, has_children)]
    children = Node.objects.filter(domain=uri.domain, parent_id=node_id)
    rows = (
        children.annotate(full=Exists(Node.objects.filter(parent=OuterRef("pk"))))
        .order_by("path")
        .values_list("path", "pk", "full")
    )
    drawn = list(rows[:SIBLINGS_DRAWN])
    drawn += [row for row in rows.filter(path="/".join(current.path.split("/")[: depth + 1])) if row not in drawn]
    branches = [Branch(uri, depth, is_open=True)]
    for path, pk, full in drawn:
        branches += _branches(Uri(uri.domain, path), pk, depth + 1, full, current)
    left_out = children.count() - len(drawn)
    return branches + [Branch(uri, depth + 1, left_out=left_out)] * (left_out > 0)
