"""Reading the tree one branch at a time, so that a folded branch costs only its count."""

from collections.abc import Collection
from typing import NamedTuple

from access.acting import acting_person
from common.db.sql import fetch
from memories.uris import Uri

COUNTED = """
select id, path, width, case width when 0 then 0 else (
    select count(*) from memories_node below
    where below.domain = %(domain)s and below.path > child.path || '/' and below.path < child.path || '0'
        and {counted} and {own}
) end from (
    select id, path, (select count(*) from memories_node where parent_id = node.id and {listed}) as width
    from memories_node node where {among} and {listed} and {own} order by {order} limit %(limit)s
) child
"""
# A repository's docs are a tree of their own, of folders and files, in which only files are counted.
WRITTEN = {"listed": "source_file = ''", "counted": "true"}
DOCS = {"listed": "source_file <> '' and source_line = 0", "counted": "source_file ~ '[^/]$' and source_line = 0"}
BY_MERIT = """
id = any(%(favoured)s::bigint[]) desc, exists (select from memories_node where parent_id = node.id) desc,
priority, id desc
"""


class Branch(NamedTuple):
    uri: Uri
    node_id: int | None  # a domain's root has none
    width: int  # its children
    size: int = 0  # all the memories under it
    is_docs: bool = False


def children_of(branch: Branch, limit: int, favoured: Collection[int] | None = None) -> list[Branch]:
    """Given `favoured`, those come first, then the ones with children, then by priority, the newest first.

    Otherwise they come in any order, which spares a pass over every parent in the library.
    """
    domain = branch.uri.domain
    sql = COUNTED.format(
        among="parent_id is null and domain = %(domain)s" if branch.node_id is None else "parent_id = %(id)s",
        own="person_id = %(person)s" if branch.uri.is_personal else "true",
        order="priority" if favoured is None else BY_MERIT,
        **(DOCS if branch.is_docs else WRITTEN),
    )
    place = {"id": branch.node_id, "domain": domain, "person": acting_person()}
    rows = fetch(sql, place | {"favoured": list(favoured or ()), "limit": limit})
    return [Branch(Uri(domain, path), node_id, width, size, branch.is_docs) for node_id, path, width, size in rows]
