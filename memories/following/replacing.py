"""Copies of a repository's docs that an import made, which a sync has made spare."""

from django.db.models import Exists, OuterRef, Q

from memories.following.selectors import following_of
from memories.history import Author
from memories.models import Change, Node, Revision, within
from memories.policy import DEFAULT_PRIORITY
from memories.services import delete_memory, one_change
from memories.transfer.report import SESSION_PREFIX
from memories.uris import PROJECT_DOMAIN, Uri

# Of a copy's text, that the docs must still hold. Less will do under a file's own title, as the file has been edited.
LEAST_SHARE, LEAST_SHARE_OF_NAMESAKE = 0.9, 0.5


def imported_copies(project: Uri) -> list[Uri]:
    """Children come before their parents. A memory that anyone has edited stays, and so does all that is above it."""
    if not (following := following_of(project)) or not (imported := _imported(project)):
        return []
    docs = list(Node.objects.subtree(following.root.uri).followed().only("domain", "path", "content", "source_line"))
    lines = {line for node in docs for line in _lines(node)}
    titles = {node.uri.title for node in docs if not node.source_line}
    children: dict[int, set[int]] = {node.pk: set() for node in imported}
    for parent_id, node_id in Node.objects.filter(parent__id__any=list(children)).values_list("parent", "pk"):
        children[parent_id].add(node_id)

    copies: dict[int, Uri] = {}
    for node in imported:
        own = _lines(node)
        least = LEAST_SHARE if titles.isdisjoint([node.uri.title, node.uri.parent.title]) else LEAST_SHARE_OF_NAMESAKE
        is_spare = sum(map(len, own & lines)) >= least * sum(map(len, own)) if own else bool(children[node.pk])
        if is_spare and children[node.pk] <= copies.keys():
            copies[node.pk] = node.uri
    return list(copies.values())


@one_change(Change.Operation.DELETE)
def remove_imported_copies(project: Uri, author: Author) -> list[Uri]:
    copies = imported_copies(project)
    gone = set(copies)
    for uri in copies:
        if uri.parent not in gone:
            delete_memory(uri, author)
    return copies


def _imported(project: Uri) -> list[Node]:
    """Ordinary ones in this project or in none, with nothing in their history but imports and moves."""
    history = Revision.objects.filter(node_uuid=OuterRef("uuid"))
    by_import = Q(change__session_id__startswith=SESSION_PREFIX)
    nodes = Node.objects.written().filter(within(project) | ~Q(domain=PROJECT_DOMAIN), priority__gte=DEFAULT_PRIORITY)
    nodes = nodes.filter(
        Exists(history.filter(by_import, change__operation=Change.Operation.CREATE)),
        ~Exists(history.exclude(by_import).exclude(change__operation=Change.Operation.MOVE)),
    )
    return [node for node in nodes.order_by("domain", "-path") if not node.is_boot]


def _lines(node: Node) -> set[str]:
    return set(filter(None, map(str.strip, node.content.split("\n"))))
