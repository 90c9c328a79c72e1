"""Panels that show the index, and the buttons that rebuild it."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.functional import SimpleLazyObject
from django_htmx.http import HttpResponseClientRefresh

from access.staff import owners_only
from common.db.disk import disk_is_full
from common.errors import Conflict
from memories.index.llm.writer import llm_status
from memories.index.node_status import node_index
from memories.index.spaces import cancel_change, serving_space
from memories.index.status import embedder_trouble, index_status
from memories.index.updates import rebuild_index
from memories.selectors import node_with_uuid
from settings_app.services import current_settings

VIEWS_LISTED = 40


def degraded_context(request: HttpRequest) -> dict[str, Any]:
    """For the banner on every page."""
    return {"degraded": SimpleLazyObject(lambda: embedder_trouble(serving_space())), "disk_is_full": disk_is_full}


def banner(request: HttpRequest) -> HttpResponse:
    return render(request, "memories/degraded.html")


@owners_only
def whole_index(request: HttpRequest) -> HttpResponse:
    if "cancel" in request.POST:
        with suppress(Conflict):  # it has just finished
            cancel_change()
        return HttpResponseClientRefresh()  # the embedding settings have gone back too
    if "rebuild" in request.POST:
        rebuild_index()
    return render(request, "memories/index.html", {"index": index_status(), "llm": llm_status(current_settings())})


def one_node(request: HttpRequest, node_uuid: UUID) -> HttpResponse:
    node = node_with_uuid(node_uuid)
    if request.method == "POST":
        rebuild_index(node)
    state = node_index(node)
    context = {
        "node": node,
        "state": state,
        "views": state.views[:VIEWS_LISTED],
        "rebuilt": request.POST or "rebuilt" in request.GET,
    }
    return render(request, "memories/node_index.html", context)
