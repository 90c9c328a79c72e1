from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from memories.boot import BOOT_URIS
from memories.caps import PRIORITY_CAPS, cap_holders
from memories.diffs import with_differences
from memories.models import Node, Revision
from memories.selectors import RECENT_COUNT, children_of, node_or_root
from memories.settings import PRIORITY_CAPS_ON
from memories.sources import may_restore
from memories.tree import tree_around
from memories.undo.wishes import would_be_shared
from memories.uris import Uri
from settings_app.services import current_settings

CHILDREN_PER_PAGE = 50
REVISIONS_PER_PAGE = 5


def page_of(uri: Uri) -> str:
    return f"{reverse('memories')}?{urlencode({'uri': uri}, safe=':/')}"


def render_beside_tree(request: HttpRequest, template: str, uri: Uri | None, **context: Any) -> HttpResponse:
    return render(request, f"memories/{template}.html", {"tree": tree_around(uri), "current": uri, **context})


def memories(request: HttpRequest) -> HttpResponse:
    if not request.GET.get("uri"):
        return _library(request)
    node = node_or_root(Uri.parse(request.GET["uri"]))
    children = Paginator(children_of(node), CHILDREN_PER_PAGE).get_page(request.GET.get("page"))
    return render_beside_tree(request, "memory", node.uri, node=node, children=children)


def history(request: HttpRequest, node_uuid: UUID) -> HttpResponse:
    revisions = Revision.objects.filter(node_uuid=node_uuid).select_related("change__person").order_by("-version")
    page = Paginator(revisions, REVISIONS_PER_PAGE).get_page(request.GET.get("page"))
    with_one_earlier = list(revisions[max(page.start_index() - 1, 0) : page.end_index() + 1])
    rows = list(with_differences(with_one_earlier))[:REVISIONS_PER_PAGE]
    latest = revisions.defer("content").first()
    followed = Node.objects.followed().filter(uuid=node_uuid).first()
    restorable = [each for each, _ in rows if each != latest and not each.deleted and may_restore(each, followed)]
    restorable = [each for each in restorable if latest and not would_be_shared(each, latest)]
    context = {"rows": rows, "page": page, "followed": followed, "restorable": restorable}
    return render(request, "memories/history.html", context)


def _library(request: HttpRequest) -> HttpResponse:
    nodes = Node.objects.defer("content")
    return render_beside_tree(
        request,
        "library",
        None,
        count=nodes.count(),
        caps=[(priority, cap, cap_holders(priority)) for priority, cap in PRIORITY_CAPS.items()],
        caps_on=current_settings()[PRIORITY_CAPS_ON],
        boot=nodes.at(BOOT_URIS).order_by("domain", "path"),
        recent=nodes.written().order_by("-content_written_at")[: 3 * RECENT_COUNT],
    )
