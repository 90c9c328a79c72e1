"""The one write path. Each write validates, saves, records history and updates the index in one transaction.

Writers take turns under the library lock. The caps and the shape of the tree span many rows, and nearly any two
writes update the count of some common word, so finer locks would queue them just the same. Readers never wait.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from uuid import UUID

from django.db import transaction
from django.db.models import F, Value
from django.db.models.functions import Concat, Substr
from django.utils import timezone
from django.utils.translation import gettext as _

from common.db.disk import check_disk
from common.db.locks import Lock, lock_until_commit
from common.errors import BootProtected, Conflict, Invalid, NotFound, Proposed, Refusal
from common.jobs import Cue, announce
from memories import policy
from memories.advice import advice_on
from memories.boot import BOOT_URIS
from memories.caps import check_caps
from memories.history import (
    ROWS_PER_INSERT,
    Author,
    crosses_in_team,
    join_changes,
    keep_synced_versions,
    latest_change_id,
    record_change,
)
from memories.index.updates import index_nodes, unindex_nodes
from memories.models import Change, Node, Revision, by_level, person_at
from memories.proposals.gate import watching_rules
from memories.proposals.rules import needs_approval
from memories.selectors import node_at, node_with_uuid
from memories.sources import check_edit, check_removal, refuse_followed
from memories.uris import Uri, check_domain, check_size, check_title
from settings_app.declarations import Values
from settings_app.services import current_settings

WRITABLE = ("content", "disclosure", *policy.LISTS, "priority")


@dataclass(frozen=True)
class Draft:
    parent: Uri
    title: str = ""  # blank: the next free number
    content: str = ""
    disclosure: str = ""
    glossary: Sequence[str] = ()
    priority: int = policy.DEFAULT_PRIORITY
    examples: Sequence[str] = ()
    likely_prompts: Sequence[str] = ()
    paths: Sequence[str] = ()


@dataclass(frozen=True)
class Edit:
    """None leaves a field as it is. A whole list replaces the old one, and wins over adding and removing."""

    content: str | None = None
    disclosure: str | None = None
    priority: int | None = None
    glossary: Sequence[str] | None = None
    glossary_add: Sequence[str] = ()
    glossary_remove: Sequence[str] = ()
    examples: Sequence[str] | None = None
    examples_add: Sequence[str] = ()
    examples_remove: Sequence[str] = ()
    likely_prompts: Sequence[str] | None = None
    likely_prompts_remove: Sequence[str] = ()
    paths: Sequence[str] | None = None
    append: str = ""  # as a paragraph at the end of the content
    old_text: str | None = None  # which must occur once in the content
    new_text: str | None = None
    version: int | None = None  # the one that the editor read, if a later one should refuse the edit


@dataclass(frozen=True)
class Receipt:
    node: Node
    changed: bool = True
    warnings: Sequence[str] = ()
    terms_added: Sequence[str] = ()
    terms_removed: Sequence[str] = ()


@dataclass(frozen=True)
class BootResult:
    uri: Uri
    status: str
    node_uuid: UUID | None = None
    detail: str | None = None
    warnings: Sequence[str] = ()


@contextmanager
def writing() -> Iterator[None]:
    """The outermost of these is one action. Only its end tells whether that is saved, or waits for an owner."""
    check_disk()
    with transaction.atomic():
        lock_until_commit(Lock.LIBRARY)
        with watching_rules() as watch:
            yield
        announce(Cue.LIBRARY)
    if watch.proposed:
        raise watch.proposed


@contextmanager
def one_change(operation: Change.Operation | None = None) -> Iterator[None]:
    """All that is written inside is one change in the history. Without `operation`, its last write names it."""
    with writing():
        latest = latest_change_id()
        yield
        if made := list(Change.everyones.filter(pk__gt=latest).order_by("pk")):  # under the lock, all are ours
            join_changes(made, operation)


def create_memory(draft: Draft, author: Author) -> Receipt:
    settings = current_settings()
    (node,) = _create([draft], author, settings)
    return Receipt(node, warnings=advice_on(node, WRITABLE, settings, author.visibility))


def create_memories(drafts: Sequence[Draft], author: Author) -> list[Node]:
    """Create all of them or none. A parent may be among them, before its children."""
    return _create(drafts, author, current_settings()) if drafts else []


@writing()
def _create(drafts: Sequence[Draft], author: Author, settings: Values) -> list[Node]:
    named = [uri for draft in drafts for uri in (draft.parent, draft.parent.child(draft.title))]
    known = {node.uri: node for node in Node.objects.at(named).addresses()}
    nodes = []
    for draft in drafts:
        title = draft.title or _next_number(draft.parent, known)
        check_title(title)
        uri = draft.parent.child(title)
        author.visibility.check(uri)
        node = Node(
            domain=uri.domain,
            path=uri.path,
            parent=_parent_for(uri, known),
            content=draft.content,
            disclosure=draft.disclosure,
            priority=draft.priority,
            **{name: rule.tidy(getattr(draft, name)) for name, rule in policy.LISTS.items()},
        )
        policy.check_fields(node)
        policy.check_no_credentials(node, WRITABLE)
        known[uri] = node
        nodes.append(node)
    check_caps(nodes, settings, author.visibility)

    for level in by_level(nodes):
        Node.objects.bulk_create(level, batch_size=ROWS_PER_INSERT)
    record_change(Change.Operation.CREATE, nodes, author)
    index_nodes(nodes, new=True)
    return nodes


@writing()
def update_memory(target: Uri | UUID, edit: Edit, author: Author) -> Receipt:
    settings = current_settings()
    node = node_at(target, author.visibility) if isinstance(target, Uri) else node_with_uuid(target, author.visibility)
    if edit.version not in (None, node.version):
        raise Conflict(
            _(
                "%(uri)s has been changed since you opened it, so nothing was saved. Look at that change, "
                "then save again."
            )
            % {"uri": node.uri.quoted}
        )
    old_terms = set(node.glossary)
    wanted = {
        "content": _edited_content(node, edit),
        "disclosure": edit.disclosure,
        "priority": edit.priority,
        **{name: _edited_list(node, edit, name) for name in policy.LISTS},
    }
    changes = {name: value for name, value in wanted.items() if value is not None and value != getattr(node, name)}
    if not changes:
        return Receipt(node, changed=False)

    keep_synced_versions([node])
    for name, value in changes.items():
        setattr(node, name, value)
    check_edit(node, changes)
    policy.check_fields(node)
    policy.check_no_credentials(node, changes)
    if "priority" in changes:
        check_caps([node], settings, author.visibility)
    node.version += 1
    node.updated_at = timezone.now()
    if "content" in changes:
        node.content_written_at = node.updated_at
    node.save()
    record_change(Change.Operation.UPDATE, [node], author)
    index_nodes([node])
    new_terms = set(node.glossary)
    return Receipt(
        node,
        True,
        advice_on(node, changes, settings, author.visibility),
        sorted(new_terms - old_terms),
        sorted(old_terms - new_terms),
    )


@one_change()
def set_priority(node_uuids: Sequence[UUID], priority: int, author: Author) -> None:
    """Of all of them or none."""
    nodes = [node_with_uuid(node_uuid, author.visibility) for node_uuid in node_uuids]
    entering = [node for node in nodes if node.priority != priority]
    for node in entering:
        node.priority = priority
        check_edit(node, ["priority"])
    check_caps(entering, current_settings(), author.visibility)  # together, so that a refusal names real holders
    for node in entering:
        update_memory(node.uuid, Edit(priority=priority), author)


@writing()
def move_memory(old: Uri, new: Uri, author: Author) -> Receipt:
    """Move a node with its subtree."""
    refuse_boot(old)
    refuse_boot(new)
    try:
        source = node_at(old, author.visibility)
        author.visibility.check(new)
    except NotFound as error:
        raise Invalid(str(error)) from error
    refuse_followed(source)
    check_title(new.title)
    if old != new and old.contains(new):
        raise Invalid(
            _("%(new)s is inside %(old)s. A memory cannot move into its own subtree.")
            % {"new": new.quoted, "old": old.quoted}
        )
    parent = _parent_for(new, {node.uri: node for node in Node.objects.at([new, new.parent]).addresses()})
    if crosses_in_team(old, new):
        return _move_across(old, new, author)

    keep_synced_versions(list(Node.objects.subtree(old).followed()))
    Node.objects.filter(pk=source.pk).update(parent=parent)
    Node.objects.subtree(old).update(
        domain=new.domain,
        person=person_at(new),
        path=Concat(Value(new.path), Substr("path", len(old.path) + 1), output_field=Node._meta.get_field("path")),
        version=F("version") + 1,
        updated_at=timezone.now(),
    )
    nodes = list(Node.objects.subtree(new).order_by("path"))
    for node in nodes:
        check_size(node.uri)
    record_change(Change.Operation.MOVE, nodes, author)
    index_nodes(nodes)
    return Receipt(nodes[0])


@one_change(Change.Operation.MOVE)
def _move_across(old: Uri, new: Uri, author: Author) -> Receipt:
    """Each side keeps a history of its own: others see a shared memory go, or come with no past."""
    nodes = list(Node.objects.subtree(old).order_by("path"))
    drafts = []
    for node in nodes:
        refuse_followed(node)
        uri = Uri(new.domain, new.path + node.path.removeprefix(old.path))
        fields = {name: getattr(node, name) for name in WRITABLE if name != "examples" or new.is_personal}
        drafts.append(Draft(uri.parent, uri.title, **fields))
    delete_memory(old, author)
    moved = create_memories(drafts, author)
    if new.is_personal:
        warning = _("It is deleted for everyone else, who can undo that. Its history stays with the deleted memory.")
    else:
        warning = _("Everyone can read it now. Its history, examples and checks stay with your deleted memory.")
    return Receipt(moved[0], warnings=[warning])


@writing()
def delete_memory(uri: Uri, author: Author, *, recursive: bool = True) -> Receipt:
    """Delete a node with its subtree. History keeps all of it."""
    refuse_boot(uri)
    receipt = Receipt(node_at(uri, author.visibility))
    check_removal(receipt.node)
    subtree = Node.objects.subtree(uri)
    nodes = list(subtree.select_for_update())  # so that the indexer adds no vector meanwhile
    if len(nodes) > 1 and not recursive:
        text = _(
            "%(uri)s has %(count)s memories under it, so nothing was deleted. To delete them too, pass `recursive`."
        )
        raise Conflict(text % {"uri": uri.quoted, "count": len(nodes) - 1})
    # An undo brings back the revision before this one, if there is any.
    keep_synced_versions(list(subtree.followed().filter(uuid__in=Revision.objects.values("node_uuid"))))
    for node in nodes:
        node.version += 1
    record_change(Change.Operation.DELETE, nodes, author)
    unindex_nodes(nodes)
    subtree.delete()
    return receipt


def save_boot_nodes(contents: Mapping[Uri, str], author: Author) -> list[BootResult]:
    """One change, unless the shared ones wait for an owner, which a person's own does not."""
    if not contents or contents.keys() - BOOT_URIS:
        raise Invalid(
            _("`nodes` must map one or more of these to their content: %(names)s.")
            % {"names": ", ".join(map(str, sorted(BOOT_URIS)))}
        )
    waiting = {uri for uri in contents if not uri.is_personal} if needs_approval() else set()
    return [
        result
        for uris in (waiting, contents.keys() - waiting)
        for result in _save_together({uri: contents[uri] for uri in sorted(uris)}, author)  # parents sort first
    ]


def _edited_content(node: Node, edit: Edit) -> str:
    content, partial = node.content, (edit.old_text, edit.new_text)
    if edit.content is not None:
        if edit.append or any(partial):
            raise Invalid(_("Give either `content`, which replaces all of the text, or a change to a part of it."))
        return edit.content
    if any(partial):
        if not edit.old_text or edit.new_text is None:
            raise Invalid(_("Give `old_text` and `new_text` together. An empty `new_text` deletes the old."))
        if (count := content.count(edit.old_text)) != 1:
            text = _(
                "`old_text` occurs %(count)s times in %(uri)s, and must occur once. Open it, and copy a longer piece."
            )
            raise Invalid(text % {"count": count, "uri": node.uri.quoted})
        content = content.replace(edit.old_text, edit.new_text)
    return f"{content.rstrip()}\n\n{edit.append}" if edit.append and content.strip() else edit.append or content


def _edited_list(node: Node, edit: Edit, name: str) -> list[str]:
    tidy = policy.LISTS[name].tidy
    if (whole := getattr(edit, name)) is not None:
        return tidy(whole)
    added, removed = getattr(edit, f"{name}_add", ()), set(tidy(getattr(edit, f"{name}_remove", ())))
    return [item for item in tidy([*getattr(node, name), *added]) if item not in removed]


def _save_together(contents: Mapping[Uri, str], author: Author) -> list[BootResult]:
    results = []
    try:
        with one_change():
            results = [_save_boot_node(uri, content, author) for uri, content in contents.items()]
    except Proposed as proposed:
        return [
            replace(result, status="proposed", node_uuid=None, detail=str(proposed))
            if result.status in ("created", "updated")
            else result
            for result in results
        ]
    return results


def _save_boot_node(uri: Uri, content: str, author: Author) -> BootResult:
    try:
        if Node.objects.at([uri]).exists():
            receipt = update_memory(uri, Edit(content=content), author)
            return BootResult(
                uri, "updated" if receipt.changed else "unchanged", receipt.node.uuid, None, receipt.warnings
            )
        receipt = create_memory(Draft(uri.parent, uri.title, content, priority=0), author)
        return BootResult(uri, "created", receipt.node.uuid, None, receipt.warnings)
    except Refusal as refusal:
        return BootResult(uri, "failed", detail=str(refusal))


def _parent_for(uri: Uri, known: Mapping[Uri, Node]) -> Node | None:
    """Check that a node may take this address, and return the parent that it would have."""
    check_size(uri)
    if uri in known:
        raise Conflict(_("%(uri)s already exists. Update it instead, or choose another title.") % {"uri": uri.quoted})
    if uri.parent.is_root:
        check_domain(uri.domain)
        return None
    if uri.parent not in known:
        for title in uri.parent.path.split("/"):
            check_title(title)
        raise Invalid(
            _("The parent %(parent)s does not exist. Create it first, as a memory of its own.")
            % {"parent": uri.parent.quoted}
        )
    return known[uri.parent]


def _next_number(parent: Uri, known: Mapping[Uri, Node]) -> str:
    siblings = Node.objects.filter(domain=parent.domain, parent_id=known[parent].pk if parent in known else None)
    numbered = siblings.filter(path__regex=r"(^|/)[0-9]+$").values_list("path", flat=True)
    taken = [*(Uri(parent.domain, path) for path in numbered), *known]
    return str(1 + max((int(uri.title) for uri in taken if uri.parent == parent and uri.title.isdecimal()), default=0))


def refuse_boot(uri: Uri) -> None:
    if uri in BOOT_URIS:
        raise BootProtected(
            _("%(uri)s is a boot node, which cannot be deleted, moved or replaced. Edit its content instead.")
            % {"uri": uri.quoted}
        )
