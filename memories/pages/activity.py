"""Who changed what, and the ways back: undo, restore and purge."""

from collections import Counter
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from access.people import is_team
from common.errors import Conflict, Invalid, NotFound
from memories.activity import changes_matching, changes_of_conversation, revision_ids, revisions_about, touches
from memories.diffs import differences
from memories.forms import author_of
from memories.history import latest_revision
from memories.models import Change, Node
from memories.pages.browsing import page_of
from memories.pages.editing import LISTED_BEFORE_DELETE, report_saved
from memories.purge import doomed_with, purge_memory
from memories.undo.plan import Step
from memories.undo.services import preview_undo, restore_version, revision_of, undo
from memories.uris import Uri
from web.forms import refusals_as_messages

PER_PAGE = 20
SHOWN_PER_CHANGE = 3
LOST_LISTED = 10


class Filters(forms.Form):
    uri = forms.CharField(label=gettext_lazy("URI"), required=False)
    session = forms.CharField(label=gettext_lazy("Conversation or import"), required=False, strip=False)
    actor = forms.CharField(label=gettext_lazy("Changed by"), required=False)
    person = forms.CharField(label=gettext_lazy("Person"), required=False)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        if not is_team():
            del self.fields["person"]


def activity(request: HttpRequest) -> HttpResponse:
    form = Filters(request.GET)
    form.is_valid()
    session, actor, address, person = (
        form.cleaned_data.get(name, "") for name in ("session", "actor", "uri", "person")
    )
    about = revisions_about(Uri.parse(address)) if address else None
    page = Paginator(changes_matching(session, actor, about, person), PER_PAGE).get_page(request.GET.get("page"))
    ids = revision_ids(page, about)
    shown = touches(pk for of_change in ids.values() for pk in of_change[:SHOWN_PER_CHANGE])
    rows = [
        (change, [shown[pk] for pk in ids[change.pk] if pk in shown], len(ids[change.pk]) - SHOWN_PER_CHANGE)
        for change in page
    ]
    context = {"form": form, "page": page, "rows": rows, "session": session, "person": person}
    return render(request, "memories/activity.html", context)


def one_change(request: HttpRequest, change_id: int) -> HttpResponse:
    change = _only(change_id).get()
    page = Paginator(revision_ids([change])[change.pk], PER_PAGE).get_page(request.GET.get("page"))
    context = {"change": change, "page": page, "touches": touches(page).values()}
    return render(request, "memories/activity_change.html", context)


def undo_change(request: HttpRequest, change_id: int) -> HttpResponse:
    changes = _only(change_id)
    return _undo(request, changes, change=changes.get())


def undo_session(request: HttpRequest) -> HttpResponse:
    if not (session := request.GET.get("session")):  # blank would match every change that names no conversation
        raise Invalid(_("Choose a conversation or an import on the Activity page first."))
    changes = changes_of_conversation(session, request.GET.get("person", ""))
    if not (count := changes.count()):
        raise NotFound(_("That conversation or import changed nothing. Choose one on the Activity page."))
    return _undo(request, changes, session=session, count=count)


def past(request: HttpRequest, node_uuid: UUID) -> HttpResponse:
    """Where a link from the history leads: to the memory, or to what is left of it."""
    if node := Node.objects.filter(uuid=node_uuid).addresses().first():
        return redirect(page_of(node.uri))
    return render(request, "memories/activity_deleted.html", {"latest": latest_revision(node_uuid)})


def restore(request: HttpRequest, node_uuid: UUID, version: int) -> HttpResponse:
    if request.method == "POST":
        try:
            seen = forms.IntegerField(required=False).clean(request.POST.get("seen"))
        except forms.ValidationError:
            raise Invalid(_("The form is incomplete. Reload the page, and try again.")) from None
        with refusals_as_messages(request):
            report_saved(request, restore_version(node_uuid, version, author_of(request), seen=seen))
        return redirect("memory_past", node_uuid)
    latest, wanted = latest_revision(node_uuid), revision_of(node_uuid, version)
    wanted.domain, wanted.path = latest.domain, latest.path
    context = {
        "latest": latest,
        "version": version,
        "differences": differences(None if latest.deleted else latest, wanted),
    }
    return render(request, "memories/activity_restore.html", context)


def purge(request: HttpRequest, node_uuid: UUID) -> HttpResponse:
    if request.method == "POST" and not request.POST.get("sure"):
        messages.warning(request, _("Nothing was purged. Tick the box to confirm."))
    elif request.method == "POST":
        with refusals_as_messages(request, Conflict):
            purged = purge_memory(node_uuid, author_of(request), seal=request.POST.get("seal", ""))
            messages.success(request, _("Purged %(uri)s.") % {"uri": purged.uri})
            if backups := purged.backups():
                text = _(
                    "These backups still hold the memory: %(files)s. To erase it everywhere, delete them from the "
                    "backup folder."
                )
                messages.warning(request, text % {"files": ", ".join(f"`{name}`" for name in backups)})
            return redirect("activity")
    doomed = doomed_with(node_uuid)
    context = {"doomed": doomed, "listed": doomed.uris[:LISTED_BEFORE_DELETE], "node_uuid": node_uuid}
    return render(request, "memories/activity_purge.html", context)


def _only(change_id: int) -> QuerySet[Change]:
    if not (changes := Change.objects.filter(pk=change_id)).exists():
        raise NotFound(_("There is no such change. Choose one on the Activity page."))
    return changes


def _undo(request: HttpRequest, changes: QuerySet[Change], **context: Any) -> HttpResponse:
    if request.method == "POST":
        with refusals_as_messages(request, Conflict):
            done = undo(changes, author_of(request), seal=request.POST.get("seal", ""))
            messages.success(request, _("Undone. Memories changed: %(count)s.") % {"count": f"{len(done.steps):,}"})
            if not done.left:
                return redirect("activity")
            return redirect(request.get_full_path())  # which now lists only what was left, and why
    plan = preview_undo(changes)
    steps = Paginator(plan.steps, PER_PAGE).get_page(request.GET.get("page"))
    left = Paginator(plan.left, PER_PAGE).get_page(request.GET.get("left"))
    rows = [(step, _effect(step), differences(*step.sides())) for step in steps]
    totals = Counter(map(_effect, plan.steps)).most_common()
    context |= {"seal": plan.seal, "steps": steps, "rows": rows, "totals": totals, "left": left}
    lost = plan.lost_sentences()
    context |= {"lost": lost[:LOST_LISTED], "lost_count": len(lost)}
    return render(request, "memories/activity_undo.html", context)


def _effect(step: Step) -> str:
    if step.now.exists != step.wanted.exists:
        return _("Will be brought back") if step.wanted.exists else _("Will be deleted")
    return _("Will be changed back") if step.now.uri == step.uri else _("Will be moved back")


urlpatterns = [
    path("activity", activity, name="activity"),
    path("activity/undo", undo_session, name="undo_session"),
    path("activity/<int:change_id>", one_change, name="change"),
    path("activity/<int:change_id>/undo", undo_change, name="undo_change"),
    path("memories/<uuid:node_uuid>", past, name="memory_past"),
    path("memories/<uuid:node_uuid>/restore/<int:version>", restore, name="memory_restore"),
    path("memories/<uuid:node_uuid>/purge", purge, name="memory_purge"),
]
