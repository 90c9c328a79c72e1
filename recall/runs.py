"""The prompt that a page's URL names: one that was logged, tried, saved as a check, or given in full."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.http import HttpRequest
from django.utils.translation import gettext as _

from analytics.conversations import context_of
from analytics.log import as_query_id
from analytics.models import CallKind, LoggedRecall, TriedPrompt
from common.errors import NotFound
from memories.visibility import Visibility
from recall.checks.models import SavedCheck
from recall.forms import PromptForm
from recall.pipeline.query import Query

MAX_ID_DIGITS = 18


@dataclass(frozen=True)
class PromptRun:
    """A prompt to run, and the parameter of the URL that names it: a pasted log would not fit there itself."""

    address: dict[str, str]
    prompt: str = ""
    project: str = ""
    session_id: str = ""
    only_project: bool = False
    call_kind: str = ""  # if it is the text of a tool call
    logged: LoggedRecall | None = None

    @property
    def query(self) -> Query:
        return Query(self.prompt, visibility=Visibility.in_project(self.project, only_own=self.only_project))

    @property
    def query_string(self) -> str:
        return urlencode(self.address)

    def project_at_hand(self) -> str:
        """The chosen one, or else the conversation's. A check keeps it, and nothing else of the conversation."""
        return self.project or next(iter(context_of(self.session_id).visibility.projects), "")


def run_of(request: HttpRequest) -> PromptRun:
    if text := request.GET.get("query_id"):
        if logged := LoggedRecall.objects.filter(pk=as_query_id(text)).first():
            # Without its conversation, where the agent may since have opened what it was shown.
            project = next(iter(logged.projects), "")
            return PromptRun(
                {"query_id": text}, logged.prompt, project, "", logged.only_projects, logged.call_kind, logged
            )
        raise NotFound(_("No recall has this query id. Copy it from the `<recall>` tag, or look in the log."))
    if text := request.GET.get("run"):
        if tried := TriedPrompt.objects.filter(pk=as_query_id(text)).first():
            return PromptRun(
                {"run": text}, tried.prompt, tried.project, tried.session_id, tried.only_project, tried.call_kind
            )
        raise NotFound(_("This prompt is no longer stored. Paste it on the Recall page again."))
    if text := request.GET.get("check"):
        is_id = text.isdecimal() and len(text) <= MAX_ID_DIGITS
        if is_id and (check := SavedCheck.objects.filter(pk=int(text)).first()):
            return PromptRun({"check": text}, check.prompt, check.project)
        raise NotFound(_("This check has been removed. The others are under Upkeep, Checks."))
    typed = {name: request.GET[name] for name in PromptForm.base_fields if name in request.GET}
    prompt, project, session_id = (typed.get(name, "") for name in ("prompt", "project", "session_id"))
    call_kind = typed["call_kind"] if typed.get("call_kind") in CallKind.values else ""
    return PromptRun(typed, prompt, project, session_id, "only_project" in typed, call_kind)
