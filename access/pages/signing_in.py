from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from access.invitations import accept_invitation, awaits_first_account, invited_person, is_invited, join
from web.forms import refusals_on

BACKEND = "django.contrib.auth.backends.ModelBackend"


class StaffSignInForm(AuthenticationForm):
    def confirm_login_allowed(self, user: AbstractBaseUser) -> None:
        if not getattr(user, "is_staff", False):
            raise ValidationError(
                _("This account lacks staff status, so it cannot sign in. Ask an owner to turn that on under /admin/.")
            )


class SignIn(LoginView):
    form_class = StaffSignInForm
    template_name = "access/sign_in.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {"has_staff": User.objects.filter(is_staff=True).exists()}


@login_not_required
def first_account(request: HttpRequest) -> HttpResponse:
    key = request.GET.get("key", "")
    if not is_invited(key):
        return _turn_away(request)
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            if not accept_invitation(key, user := form.save(commit=False)):
                return _turn_away(request)
            login(request, user, BACKEND)
            return redirect("setup")
    return render(request, "access/first_account.html", {"form": form})


def _turn_away(request: HttpRequest) -> HttpResponse:
    if awaits_first_account():
        messages.warning(request, _("That link is no longer valid. Each start of the server prints a new one."))
    elif not request.user.is_authenticated:
        messages.warning(
            request, _("The first account already exists, so that link no longer works. Sign in with that account.")
        )
    return redirect("setup")


@login_not_required
@sensitive_post_parameters()
def accept(request: HttpRequest) -> HttpResponse:
    """An invitation, or the link that replaces a forgotten password."""
    key = request.GET.get("key", "")
    if person := invited_person(key):
        form = SetPasswordForm(person.account or User(username=person.name), request.POST or None)
        form.fields["new_password1"].label = _("Password")
        form.fields["new_password2"].label = _("Password confirmation")
        if not form.is_valid():
            return render(request, "access/join.html", {"form": form, "person": person})
        if account := join(key, form.cleaned_data["new_password1"]):
            login(request, account, BACKEND)
            messages.success(request, _("Welcome, %s. Make a token below to connect your agent.") % person)
            return redirect("agents")
    if not request.user.is_authenticated:
        messages.warning(request, _("That link has been used or has expired. Sign in, or ask an owner for a new one."))
    return redirect("agents")
