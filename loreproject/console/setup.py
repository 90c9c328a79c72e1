"""The Setup page."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from access.staff import owners_only
from common.errors import Proposed
from memories.boot import boot_roles_for
from memories.demo import DEMO_TOP, load_demo, remove_demo
from memories.forms import author_of
from memories.history import Author
from memories.index.spaces import live_spaces
from memories.index.status import index_status
from memories.models import Node
from memories.proposals.rules import needs_approval
from memories.services import save_boot_nodes, writing
from memories.uris import Uri
from providers.llm import settings as llm
from settings_app.services import current_settings
from web.forms import LongText, refuse_stale_fields


class BootForm(forms.Form):
    def __init__(self, data: Any) -> None:
        roles = boot_roles_for("")
        super().__init__(
            data, initial={str(node.uri): node.content for node in Node.objects.at(role.uri for role in roles)}
        )
        for role in roles:
            # With its first value sent along, a field that is left alone cannot undo an agent's edit meanwhile.
            self.fields[str(role.uri)] = LongText(
                label=_(role.label), help_text=_(role.purpose), rows=3, show_hidden_initial=True
            )

    def clean(self) -> None:
        refuse_stale_fields(self)

    def save(self, author: Author) -> list[str]:
        """All of them or none. Returns the warnings, and makes each refusal an error on its field."""
        contents = {Uri.parse(name): self.cleaned_data[name] for name in self.changed_data}
        if not contents:
            return []
        with writing():
            results, is_trial = save_boot_nodes(contents, author), needs_approval()
            for result in results:
                if result.detail:
                    others = _("The other boot memories were not saved either.")
                    self.add_error(str(result.uri), [result.detail, others])
            transaction.set_rollback(is_trial or bool(self.errors))
        if is_trial and not self.errors:  # now in two actions, since a person's own does not wait for an owner
            results = save_boot_nodes(contents, author)
            if held := next((result for result in results if result.status == "proposed"), None):
                raise Proposed(held.detail)
        return [warning for result in results for warning in result.warnings]


def setup(request: HttpRequest) -> HttpResponse:
    form = BootForm(request.POST or None)
    if form.is_valid():
        warnings = form.save(author_of(request))
        if not form.errors:
            for warning in warnings:
                messages.warning(request, warning)
            messages.success(request, _("Saved the boot memories."))
            return redirect("setup")
    context = {"form": form, "has_demo": Node.objects.at([DEMO_TOP]).exists(), **_model_facts()}
    return render(request, "loreproject/console/setup.html", context)


def model_panel(request: HttpRequest) -> HttpResponse:
    return render(request, "loreproject/console/setup_model.html", _model_facts())


def _model_facts() -> dict[str, Any]:
    """Every address that text goes to. A local model has none."""
    (serving, filling), values = live_spaces(), current_settings()
    return {
        "index": index_status(),
        "serving_url": serving.config.base_url if serving else "",
        "filling_url": filling.config.base_url if filling else "",
        "llm_url": values[llm.BASE_URL] if llm.is_configured(values) else "",
    }


@require_POST
@owners_only
def demo(request: HttpRequest) -> HttpResponse:
    remove_demo() if "remove" in request.POST else load_demo()
    return redirect(f"{reverse('setup')}#demo")


urlpatterns = [
    path("setup", setup, name="setup"),
    path("setup/demo", demo, name="demo"),
    path("panels/setup-model", model_panel, name="setup_model"),
]
