from django import forms
from django.utils.translation import gettext_lazy as _

from access.clients import MAX_SESSION_ID_CHARS
from analytics.models import CallKind
from memories.selectors import project_titles
from web.forms import LongText


class PromptForm(forms.Form):
    prompt = LongText(label=_("Prompt"), rows=3, required=True)
    call_kind = forms.ChoiceField(label=_("Treat as"), required=False, choices=[("", _("Prompt")), *CallKind.choices])
    project = forms.CharField(label=_("Project"), required=False, max_length=1000, widget=forms.Select)
    only_project = forms.BooleanField(label=_("Only this project"), required=False)
    session_id = forms.CharField(label=_("Conversation"), required=False, max_length=MAX_SESSION_ID_CHARS)

    def offer_projects(self) -> None:
        titles = dict.fromkeys([*project_titles(), *filter(None, [self["project"].value()])])
        self.fields["project"].widget.choices = [("", _("No project")), *((title, title) for title in titles)]
