from dataclasses import replace
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.forms import formset_factory
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from common.digests import digest
from memories.forms import EditMemoryForm, MoveForm, NewMemoryForm, SplitChildForm, SplitParentForm, author_of
from memories.history import latest_revision
from memories.index.node_status import wait_until_embedded
from memories.models import Node, Revision
from memories.pages.browsing import page_of, render_beside_tree
from memories.selectors import node_with_uuid
from memories.services import Draft, Edit, Receipt, create_memory, delete_memory, move_memory, update_memory, writing
from memories.sources import check_removal, refuse_followed
from memories.splitting import MAX_PARTS, propose_split, split_memory, written_since
from memories.uris import Uri
from web.forms import refusals_on

LISTED_BEFORE_DELETE = 20

SplitChildren = formset_factory(SplitChildForm, extra=0, max_num=MAX_PARTS, absolute_max=MAX_PARTS)


def report_saved(request: HttpRequest, receipt: Receipt) -> None:
    messages.success(request, _("Saved %(uri)s.") % {"uri": receipt.node.uri})
    for warning in receipt.warnings:
        messages.warning(request, warning)
    wait_until_embedded(receipt.node)


def new(request: HttpRequest) -> HttpResponse:
    parent = Uri.parse(request.GET.get("parent", "project://"))
    form = NewMemoryForm(request.POST or None, initial={"uri": parent.child("")})
    if form.is_valid():
        with refusals_on(form):
            return _saved(request, create_memory(form.draft(), author_of(request)))
    return render_beside_tree(request, "form", parent, form=form)


def edit(request: HttpRequest, node_uuid: UUID) -> HttpResponse:
    if request.POST and not Node.objects.filter(uuid=node_uuid).exists():
        return _offer_to_recreate(request, node_uuid)
    node = node_with_uuid(node_uuid)
    form = EditMemoryForm(node, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            return _saved(request, form.write_edit(author_of(request)))
    return render_beside_tree(request, "form", node.uri, form=form, node=node, back=_came_from(request))


@require_POST
def remove_example(request: HttpRequest, node_uuid: UUID) -> HttpResponse:
    removal = Edit(examples_remove=request.POST.getlist("example"))
    return _saved(request, update_memory(node_uuid, removal, author_of(request)))


def move(request: HttpRequest, node_uuid: UUID) -> HttpResponse:
    node = node_with_uuid(node_uuid)
    refuse_followed(node)
    form = MoveForm(request.POST or None, initial={"uri": node.uri})
    if form.is_valid():
        with refusals_on(form):
            return _saved(request, move_memory(node.uri, Uri.parse(form.cleaned_data["uri"]), author_of(request)))
    return render_beside_tree(request, "move", node.uri, form=form, node=node)


def delete(request: HttpRequest, node_uuid: UUID) -> HttpResponse:
    node = node_with_uuid(node_uuid)
    check_removal(node)
    subtree = Node.objects.subtree(node.uri).addresses().order_by("path")
    if request.method == "POST":
        with writing():
            if is_as_listed := request.POST.get("seal") == _seal(subtree):
                delete_memory(node.uri, author_of(request))
        if is_as_listed:
            messages.success(request, _("Deleted %(uri)s.") % {"uri": node.uri})
            return redirect(page_of(node.uri.parent))
        messages.warning(
            request,
            _("The memories under this one have changed meanwhile, so nothing was deleted. Check the list again."),
        )
    return render_beside_tree(
        request,
        "delete",
        node.uri,
        node=node,
        seal=_seal(subtree),
        count=subtree.count(),
        listed=subtree[:LISTED_BEFORE_DELETE],
    )


def split(request: HttpRequest, node_uuid: UUID) -> HttpResponse:
    if request.POST and not Node.objects.filter(uuid=node_uuid).exists():
        return _keep_typed_split(request, node_uuid)
    node = node_with_uuid(node_uuid)
    refuse_followed(node)
    if request.POST:
        parent, children = SplitParentForm(node, request.POST), SplitChildren(request.POST, prefix="child")
        if parent.is_valid() and children.is_valid():
            with refusals_on(parent):
                count = _split(request, parent, children.cleaned_data)
                messages.success(request, _("Children made: %(count)s.") % {"count": count})
                return redirect(_came_from(request) or page_of(node.uri))
    else:
        opening, drafts = propose_split(node)
        handed_down = {term for draft in drafts for term in draft.glossary}
        parent = SplitParentForm(
            node, content=opening, glossary=[term for term in node.glossary if term not in handed_down]
        )
        children = SplitChildren(initial=[vars(draft) for draft in drafts], prefix="child")
    back = _came_from(request)
    return render_beside_tree(request, "split", node.uri, node=node, form=parent, children=children, back=back)


def _split(request: HttpRequest, parent: SplitParentForm, rows: list[dict[str, Any]]) -> int:
    """A part that is not ticked stays in the parent with its terms, and so does what others added meanwhile."""
    left = [row for row in rows if row and not row["keep"]]
    drafts = [
        Draft(parent.node.uri, row["title"], row["content"], row["disclosure"], row["glossary"])
        for row in rows
        if row.get("keep")
    ]
    opened, node = parent.opened, parent.node
    texts = [
        parent.cleaned_data["content"],
        *(row["content"] for row in left),
        written_since(opened.content, node.content),
    ]
    terms = [term for row in (parent.cleaned_data, *left) for term in row["glossary"]]
    edit = replace(
        parent.edit(),
        content="\n\n".join(filter(str.strip, texts)),
        glossary=[*terms, *set(node.glossary) - set(opened.glossary)],
    )
    with parent.catching_up():
        split_memory(parent.node.uuid, edit, drafts, author_of(request))
    return len(drafts)


def _seal(subtree: QuerySet[Node]) -> str:
    """Any write in the subtree changes it."""
    return digest(list(subtree.values_list("uuid", "version")))


def _saved(request: HttpRequest, receipt: Receipt) -> HttpResponse:
    report_saved(request, receipt)
    return redirect(_came_from(request) or page_of(receipt.node.uri))


def _came_from(request: HttpRequest) -> str:
    """The page of ours that sent the owner here, if it asked to be returned to."""
    address = request.GET.get("next", "")
    return address if address.startswith("/") and url_has_allowed_host_and_scheme(address, None) else ""


def _offer_to_recreate(request: HttpRequest, node_uuid: UUID) -> HttpResponse:
    last = Revision.objects.filter(node_uuid=node_uuid).order_by("version").last()
    form = NewMemoryForm(request.POST.dict() | {"uri": last.uri if last else ""})
    form.add_error(None, _("This memory was deleted while you were editing it. Save to create it again."))
    return render_beside_tree(request, "form", last.uri if last else None, form=form)


def _keep_typed_split(request: HttpRequest, node_uuid: UUID) -> HttpResponse:
    last = latest_revision(node_uuid)
    node = Node(uuid=node_uuid, domain=last.domain, path=last.path)
    parent, children = SplitParentForm(node, request.POST), SplitChildren(request.POST, prefix="child")
    text = _(
        "This memory was deleted while you were editing it. Undo the deletion on the Activity page in another tab, "
        "and then split it here."
    )
    parent.add_error(None, text)
    return render_beside_tree(request, "split", node.uri, node=node, form=parent, children=children)
