from urllib.parse import urlencode
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from common.errors import Invalid
from common.text import one_line, storable
from memories.forms import author_of
from memories.models import Node
from memories.pages.editing import report_saved
from memories.services import Edit
from recall.checks.pages import report_taught
from upkeep.findings import services
from upkeep.findings.freshness import catch_up
from upkeep.findings.harm import CLASHING, RATES
from upkeep.findings.models import FindingKind
from upkeep.findings.reports import reports_on
from upkeep.findings.survey import last_survey, open_space
from upkeep.findings.usage import WINDOW_DAYS
from web.forms import refusals_as_messages

PER_PAGE = 20
PATIENCE_S = 0.5


def findings(request: HttpRequest) -> HttpResponse:
    fresh = catch_up(PATIENCE_S)
    dismissed, kind = "dismissed" in request.GET, request.GET.get("kind", "")
    listed = services.stored_findings(dismissed=dismissed)
    counts = dict(listed.order_by().values_list("kind").annotate(count=Count("*")))
    kind = kind if kind in counts else ""
    pages = Paginator(listed.filter(kind=kind) if kind else listed, PER_PAGE)
    pages.count = counts[kind] if kind else sum(counts.values())  # counting again would join them all again
    page = pages.get_page(request.GET.get("page"))
    context = {
        "page": page,
        "reports": reports_on(page),
        "kind": kind,
        "kinds": [(each, counts[each]) for each in FindingKind if each in counts],
        "total": sum(counts.values()),
        "dismissed": dismissed,
        "dismissed_count": services.stored_findings(dismissed=True).count(),
        "fresh": fresh,
        "survey": last_survey(),
        "has_memories": Node.objects.exists(),
        "has_vectors": open_space() is not None,
        "rates": RATES.items(),
        "clashing": CLASHING,
        "days": WINDOW_DAYS,
    }
    return render(request, "upkeep/findings/findings.html", context)


@require_POST
def act(request: HttpRequest, finding_id: UUID) -> HttpResponse:
    with refusals_as_messages(request):
        _act(request, finding_id, request.POST.get("action", ""))
    view = {name: request.GET[name] for name in ("kind", "page", "dismissed") if name in request.GET}
    return redirect(reverse("findings") + (f"?{urlencode(view)}" if view else ""))


def _act(request: HttpRequest, finding_id: UUID, action: str) -> None:
    seal, author = request.POST.get("seal", ""), author_of(request)
    action, _colon, query_id = action.partition(":")
    match action:
        case "dismiss":
            services.dismiss(finding_id)
            messages.success(request, _("Dismissed. You can reopen the finding from the list of dismissed ones."))
        case "take_back":
            services.take_back(finding_id)
            messages.success(request, _("The finding is open again."))
        case "add_terms" | "remove_terms":
            terms = list(map(storable, request.POST.getlist("term")))
            report_saved(request, services.change_terms(finding_id, seal, terms, author, add=action == "add_terms"))
        case "disclose":
            if not (disclosure := one_line(storable(request.POST.get("disclosure", "")))):
                raise Invalid(_("Write the situation in which the memory matters, then save."))
            report_saved(request, services.edit_memory(finding_id, seal, Edit(disclosure=disclosure), author))
        case "teach":
            report_taught(request, *services.teach_missed(finding_id, seal, query_id, author))
        case "demote":
            report_saved(request, services.demote(finding_id, seal, author))
        case "delete" | "delete_other":
            node = services.delete_one(finding_id, seal, author, other=action == "delete_other").node
            done = _("Deleted %(uri)s.") % {"uri": node.uri}
            messages.success(request, f"{done} {_('You can undo this on the Activity page.')}")
        case _:
            raise Invalid(_("That action does not exist for a finding. Use one of the finding's buttons."))


urlpatterns = [
    path("findings", findings, name="findings"),
    path("findings/<uuid:finding_id>", act, name="finding"),
]
