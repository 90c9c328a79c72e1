from uuid import uuid4

from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from access.runtimes import RUNTIMES
from access.staff import owners_only
from agents.lifecycle import prompt_text, session_start_text
from agents.map.sending import map_for
from agents.settings import LIFECYCLE
from analytics.bills import daily_bills
from analytics.models import Client, SentText
from memories.selectors import boot_for, latest_project
from memories.visibility import Visibility
from recall.block import Line, render_block
from settings_app.forms import SectionForm
from settings_app.services import current_settings, patched_settings
from web.forms import refusals_on

EXAMPLE = [Line("project://shop/deploy", 0.91, ["deploy", "部署"])]


@owners_only
def preview(request: HttpRequest) -> HttpResponse:
    """What an agent would get with the texts as they stand in the form, saved or not."""
    values = current_settings()
    form = SectionForm(LIFECYCLE, values, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            values = patched_settings(values, form.patch(), ())
    block = render_block(EXAMPLE, "example", uuid4())
    project = latest_project()
    visibility = Visibility.in_project(project)
    boot, map_text = boot_for(next(iter(RUNTIMES)), visibility), map_for(visibility, values).text
    context = {
        "project": project,
        "at_start": session_start_text(values, boot, map_text, block, "example", None),
        "with_prompt": prompt_text(values, block, None),
    }
    return render(request, "agents/preview.html", context)


def agents(request: HttpRequest) -> HttpResponse:
    clients = Client.objects.exclude(started_at=None, prompted_at=None).order_by(F("prompted_at").desc(nulls_last=True))
    context = {"clients": clients, "bills": daily_bills(), "occasions": SentText.Occasion.labels}
    return render(request, "agents/agents.html", context)


urlpatterns = [path("agents", agents, name="agents"), path("panels/agent-preview", preview, name="agent_preview")]
