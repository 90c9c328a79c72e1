"""Reading the tree one branch at a time, so that a folded branch costs only its count."""

from collections.abc import Collection
from typing import NamedTuple

from common.db.sql import fetch
from memories.uris import Uri

UNDER = """(
    select count(*) from memories_node below
    where below.domain = %(domain)s and below.path > child.path || '/' and below.path < child.path || '0'
)"""
CHILDREN = """
select id, path, width, case width when 0 then 0 else {under} end from (
    select id, path, place, (select count(*) from memories_node where parent_id = first.id) as width from (
        select id, path, row_number() over () as place from (
            select id, path from memories_node node where {among}
            order by id = any(%(favoured)s::bigint[]) desc,
                exists (select from memories_node where parent_id = node.id) desc, priority, id desc
            limit %(limit)s
        ) ranked
    ) first offset 0
) child order by place
"""
OF_NODE = CHILDREN.format(under=UNDER, among="parent_id = %(id)s")
OF_ROOT = CHILDREN.format(under=UNDER, among="parent_id is null and domain = %(domain)s")


class Branch(NamedTuple):
    uri: Uri
    node_id: int | None  # a domain's root has none
    width: int  # its children
    size: int = 0  # all the memories under it


def children_of(branch: Branch, favoured: Collection[int], limit: int) -> list[Branch]:
    """The favoured come first, then those with children, then by priority, and the newest before the oldest."""
    domain = branch.uri.domain
    asked = {"id": branch.node_id, "domain": domain, "favoured": list(favoured), "limit": limit}
    rows = fetch(OF_ROOT if branch.node_id is None else OF_NODE, asked)
    return [Branch(Uri(domain, path), node_id, width, size) for node_id, path, width, size in rows]
