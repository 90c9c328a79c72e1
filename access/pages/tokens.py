"""The acting person's own tokens. No page makes a token for somebody else."""

from contextlib import suppress

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy

from access.acting import acting_person
from access.models import Scope, Token
from access.tokens import issue_token, revoke_token
from common.errors import NotFound
from common.text import storable
from web.forms import refusals_on
from web.outcomes import saved


class TokenForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"))
    scope = forms.ChoiceField(
        label=gettext_lazy("Access"), choices=[(scope.value, scope.label) for scope in (Scope.WRITE, Scope.READ)]
    )


def tokens(request: HttpRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST if "name" in request.POST else None), ""
    if "revoke" in request.POST:
        with suppress(NotFound):  # in another tab
            revoke_token(storable(request.POST["revoke"]))
    if form.is_valid():
        with refusals_on(form):
            secret = issue_token(form.cleaned_data["name"], Scope(form.cleaned_data["scope"]))
    own = Token.objects.filter(person=acting_person()).order_by("name")
    context = {"form": TokenForm() if secret else form, "secret": secret, "tokens": own}
    response = render(request, "access/tokens.html", context)
    return saved(response) if secret else response
