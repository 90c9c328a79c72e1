from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, LogoutView
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from access.invitations import accept_invitation, has_staff, is_invited
from access.models import Scope, Token
from access.tokens import issue_token, revoke_token
from common.errors import NotFound
from web.forms import refusals_on
from web.outcomes import saved


class StaffSignInForm(AuthenticationForm):
    def confirm_login_allowed(self, user: AbstractBaseUser) -> None:
        if not getattr(user, "is_staff", False):
            raise ValidationError(_("This account is not a staff account. Ask the server's owner."))


class SignIn(LoginView):
    form_class = StaffSignInForm
    template_name = "access/sign_in.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {"has_staff": has_staff()}


@login_not_required
def first_account(request: HttpRequest) -> HttpResponse:
    key = request.GET.get("key", "")
    if not is_invited(key):
        return _turn_away(request)
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    if form.is_valid():
        if not accept_invitation(key, user := form.save(commit=False)):
            return _turn_away(request)
        login(request, user, "django.contrib.auth.backends.ModelBackend")
        return redirect("setup")
    return render(request, "access/first_account.html", {"form": form})


def _turn_away(request: HttpRequest) -> HttpResponse:
    if not has_staff():
        messages.warning(request, _("That link is no longer valid. Each start of the server prints a new one."))
    elif not request.user.is_authenticated:
        messages.warning(request, _("That link only creates the first account, which exists already. Sign in with it."))
    return redirect("setup")


class TokenForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"))
    scope = forms.ChoiceField(
        label=gettext_lazy("May"), choices=[(scope.value, scope.label) for scope in (Scope.WRITE, Scope.READ)]
    )


def tokens(request: HttpRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST if "name" in request.POST else None), ""
    if "revoke" in request.POST:
        with suppress(NotFound):  # in another tab
            revoke_token(request.POST["revoke"])
    if form.is_valid():
        with refusals_on(form):
            secret = issue_token(form.cleaned_data["name"], Scope(form.cleaned_data["scope"]))
    context = {"form": TokenForm() if secret else form, "secret": secret, "tokens": Token.objects.order_by("name")}
    response = render(request, "access/tokens.html", context)
    return saved(response) if secret else response


urlpatterns = [
    path("panels/tokens", tokens, name="tokens"),
    path("sign-in", SignIn.as_view(), name="sign_in"),
    path("sign-out", LogoutView.as_view(next_page="sign_in"), name="sign_out"),
    path("setup/account", first_account, name="first_account"),
]
