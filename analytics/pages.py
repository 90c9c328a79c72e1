from datetime import date, datetime, time, timedelta
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Q, QuerySet
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from access.clients import CLIENT_TYPES
from access.people import is_owner, is_team
from analytics import reports
from analytics.conversations import NOT_CONVERSATIONS
from analytics.hints import hint_tallies
from analytics.log import as_query_id
from analytics.models import LoggedRecall, Outcome, Phase
from analytics.settings import KEEP_PROMPTS_DAYS, STORE_PROMPTS
from analytics.team_counts import team_counts
from analytics.timeline import timeline
from settings_app.services import current_settings

PERIODS, USUAL_PERIOD = (7, 30, 90, 365), 30
PERIOD_OF_MEMORY = 90
ENTRIES_PER_PAGE = 50
DEGRADED = "degraded"


class Day(forms.DateField):
    widget = forms.DateInput({"type": "date", "min": "2000-01-01", "max": "2999-12-31"})

    def to_python(self, value: Any) -> date | None:
        day = super().to_python(value)
        if day and not 2000 <= day.year <= 2999:
            raise forms.ValidationError(self.error_messages["invalid"])
        return day


class LogFilter(forms.Form):
    prompt = forms.CharField(label=_("Prompt contains"), required=False)
    id = forms.CharField(label=_("Query or session id"), required=False)
    runtime = forms.ChoiceField(
        label=_("Runtime"), required=False, choices=[("", _("Any")), *((name, name) for name in CLIENT_TYPES)]
    )
    phase = forms.ChoiceField(
        label=_("Trigger"),
        required=False,
        choices=[
            ("", _("Any")),
            (Phase.PROMPT, _("Prompt")),
            (Phase.TOOL, _("Tool call")),
            (Phase.STARTUP, _("Session start")),
        ],
    )
    outcome = forms.ChoiceField(
        label=_("Outcome"), required=False, choices=[("", _("Any")), *Outcome.choices, (DEGRADED, _("Keywords only"))]
    )
    first_day = Day(label=_("From"), required=False)
    last_day = Day(label=_("To"), required=False)
    memory = forms.UUIDField(required=False, widget=forms.HiddenInput)
    before = forms.DateTimeField(required=False, widget=forms.HiddenInput)

    def entries(self) -> QuerySet[LoggedRecall]:
        asked, found = self.cleaned_data, LoggedRecall.objects.all()
        if asked["id"]:
            found = found.filter(Q(session_id=asked["id"]) | Q(pk=as_query_id(asked["id"])))
        if asked["outcome"] == DEGRADED:
            found = found.exclude(degraded="")
        conditions = {
            "prompt__icontains": asked["prompt"],
            "client_type": asked["runtime"],
            "phase": asked["phase"],
            "outcome": asked["outcome"] != DEGRADED and asked["outcome"],
            "created_at__gte": asked["first_day"] and _midnight(asked["first_day"]),
            "created_at__lte": asked["last_day"] and _midnight(asked["last_day"] + timedelta(days=1)),
            "created_at__lt": asked["before"],
            "lines__node_uuid": asked["memory"],
        }
        return found.filter(**{name: value for name, value in conditions.items() if value}).order_by("-created_at")


def log(request: HttpRequest) -> HttpResponse:
    form, settings = LogFilter(request.GET), current_settings()
    found = form.entries() if form.is_valid() else LoggedRecall.objects.none()
    entries = list(
        found.defer("prompt").annotate(start=Left("prompt", 160)).prefetch_related("lines")[: ENTRIES_PER_PAGE + 1]
    )
    context = {
        "form": form,
        "entries": entries[:ENTRIES_PER_PAGE],
        "older_than": entries[-2].created_at.isoformat() if len(entries) > ENTRIES_PER_PAGE else None,
        "kept_days": settings[KEEP_PROMPTS_DAYS] if settings[STORE_PROMPTS] else 0,
    }
    return render(request, "analytics/log.html", context)


class ConversationAddress(forms.Form):
    id = forms.CharField()
    after = forms.DateTimeField(required=False)


def conversation(request: HttpRequest) -> HttpResponse:
    form = ConversationAddress(request.GET)
    form.is_valid()
    session_id = form.cleaned_data.get("id", "")
    found = None if session_id in NOT_CONVERSATIONS else timeline(session_id, form.cleaned_data.get("after"))
    return render(request, "analytics/conversation.html", {"session_id": session_id, "timeline": found})


def overview(request: HttpRequest) -> HttpResponse:
    days = _period(request)
    report = reports.overview(days)
    context = {
        "report": report,
        "team": team_counts(days) if is_team() and is_owner() else None,
        "days": days,
        "periods": PERIODS,
        "first_day": min(report.by_day),
        "most_shown": max(tally.shown for tally in report.by_day.values()),
        "most_recalls": max(tally.recalls for tally in report.by_day.values()),
    }
    return render(request, "analytics/overview.html", context)


def by_memory(request: HttpRequest) -> HttpResponse:
    days = _period(request)
    context = {
        "rows": reports.most_shown(days),
        "misses": reports.latest_misses(days),
        "hints": hint_tallies(reports.start_of(days)),
    }
    return render(request, "analytics/by_memory.html", context)


def of_memory(request: HttpRequest, node_uuid: UUID) -> HttpResponse:
    context = {
        "by_runtime": reports.use_of(node_uuid, PERIOD_OF_MEMORY),
        "days": PERIOD_OF_MEMORY,
        "node_uuid": node_uuid,
    }
    return render(request, "analytics/of_memory.html", context)


def _period(request: HttpRequest) -> int:
    return next((days for days in PERIODS if str(days) == request.GET.get("days")), USUAL_PERIOD)


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), timezone.get_current_timezone())


urlpatterns = [
    path("recall/log", log, name="log"),
    path("recall/log/conversation", conversation, name="conversation"),
    path("panels/analytics", overview, name="analytics"),
    path("panels/analytics/memories", by_memory, name="analytics_by_memory"),
    path("panels/analytics/memories/<uuid:node_uuid>", of_memory, name="analytics_of_memory"),
]
