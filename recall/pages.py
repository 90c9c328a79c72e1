"""The Recall page. It runs the one pipeline and displays its record; nothing here counts as Shown."""

from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from analytics.conversations import context_of
from analytics.log import remember_tried
from common.errors import NotFound
from memories.forms import CuesForm, author_of
from memories.models import Node
from memories.pages.browsing import page_of
from memories.pages.editing import report_saved
from memories.projects import project_of
from memories.selectors import node_at, node_with_uuid, uris_like
from memories.uris import Uri
from recall.block import render_block
from recall.checks.selectors import marks_of
from recall.checks.teaching import TEACHABLE
from recall.diagnosis import Cause, diagnose, diagnose_after
from recall.foreseen import matched_likely_prompts
from recall.forms import PromptForm
from recall.pipeline.deadline import Deadline
from recall.runs import PromptRun, run_of
from recall.search import search
from recall.services import preview
from recall.settings import MIN_DISPLAY_SCORE, ON_TOOL_CALLS, TIMEOUT_MS
from recall.tools.calls import from_text
from recall.tools.services import preview_call
from settings_app.declarations import Values
from settings_app.services import current_settings
from web.forms import refusals_on

CANDIDATES_UNFOLDED = 6
SEARCH_RESULTS = 30
FAINTEST_SCORE = 0.01  # something is always nearest, however unrelated
BAR_PARTS = ("meaning", "words", "glossary", "rivals")


def workbench(request: HttpRequest) -> HttpResponse:
    run = run_of(request)
    asked_about = request.GET.get("memory", "").strip()
    form = PromptForm(request.POST or None, initial=vars(run))
    if asked_about and not run.prompt and Node.objects.at([uri := Uri.parse(asked_about)]).followed().exists():
        form.initial["project"] = project_of(uri)  # it is recalled nowhere else
    if form.is_valid():
        address = {"run": remember_tried(**form.cleaned_data)} | ({"memory": asked_about} if asked_about else {})
        return redirect(f"{reverse('recall')}?{urlencode(address)}")
    form.offer_projects()
    context: dict[str, Any] = {"form": form, "run": run, "asked_about": asked_about, "empty": not Node.objects.exists()}
    if run.prompt.strip():
        try:
            context["node"] = node_at(Uri.parse(asked_about)) if asked_about else None
        except NotFound as missing:
            context |= {"missing": str(missing), "similar": uris_like(asked_about)}
        context |= (_on_call if run.call_kind else _on_prompt)(run, context.get("node"), current_settings())
        context["recall_block"] = render_block(context["answer"].lines, run.session_id)
    return render(request, "recall/workbench.html", context)


def _on_prompt(run: PromptRun, node: Node | None, settings: Values) -> dict[str, Any]:
    deadline = Deadline(settings[TIMEOUT_MS])
    answer = preview(run.query, run.session_id, settings, deadline)
    trace = answer.trace
    context: dict[str, Any] = {"answer": answer, "trace": trace, "took_ms": deadline.elapsed_ms, "bar_parts": BAR_PARTS}
    context |= {"marks": marks_of(run.prompt, run.project_at_hand()), "teachable": TEACHABLE}
    if trace:
        passing = sum(candidate.score >= trace.threshold for candidate in trace.candidates)
        context |= {"passing": passing, "unfolded": max(passing + 3, CANDIDATES_UNFOLDED)}
        context["likely_prompts"] = matched_likely_prompts(trace.candidates)
    if node:
        context |= {"diagnosis": diagnose(node, trace), "cues_form": CuesForm(node)}
    return context


def _on_call(run: PromptRun, node: Node | None, settings: Values) -> dict[str, Any]:
    visibility = context_of(run.session_id).applied_to(run.query.visibility)
    answer = preview_call(from_text(run.call_kind, run.prompt), visibility, run.session_id, settings)
    context = {"answer": answer, "threshold": settings[MIN_DISPLAY_SCORE], "unfolded": CANDIDATES_UNFOLDED}
    context["is_off"] = not settings[ON_TOOL_CALLS]
    if node:
        lead = next((lead for lead in answer.leads if lead.node == node), None)
        is_own = visibility.recalls(node) and project_of(node.uri) in ("", *visibility.projects)
        cause = lead.verdict if lead else Cause.NOT_A_CANDIDATE if is_own else Cause.OTHER_PROJECT
        context |= {"lead": lead, "cause": cause}
    return context


@require_POST
def edit_cues(request: HttpRequest, node_uuid: UUID) -> HttpResponse:
    """Preview an edit of a memory's disclosure and glossary on the run's prompt, or save it."""
    run, node = run_of(request), node_with_uuid(node_uuid)
    form, after = CuesForm(node, request.POST), None
    if form.is_valid():
        with refusals_on(form):
            if "save" in request.GET:
                report_saved(request, form.write_edit(author_of(request)))
                return HttpResponseClientRefresh()
            after = diagnose_after(node, form.edit(), run.query, run.session_id, current_settings())
    return render(request, "recall/cues_preview.html", {"cues_form": form, "after": after})


def suggest_memories(request: HttpRequest) -> HttpResponse:
    return render(request, "recall/suggestions.html", {"uris": uris_like(request.GET.get("memory", ""))})


def search_memories(request: HttpRequest) -> HttpResponse:
    text = request.GET.get("q", "").strip()
    if "://" in text and Node.objects.at([uri := Uri.parse(text)]).exists():
        return redirect(page_of(uri))
    results = [
        found
        for found in search(text, "", SEARCH_RESULTS, 0, author_of(request)).results
        if found.cues or found.score >= FAINTEST_SCORE
    ]
    return render(request, "recall/search.html", {"q": text, "results": results})


urlpatterns = [
    path("recall", workbench, name="recall"),
    path("memories/search", search_memories, name="search"),
    path("panels/cues/<uuid:node_uuid>", edit_cues, name="edit_cues"),
    path("panels/memory-suggestions", suggest_memories, name="suggest_memories"),
]
