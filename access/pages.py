from typing import Any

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

from access.invitations import accept_invitation, has_staff, is_invited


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
        return redirect("setup")
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    if form.is_valid():
        if accept_invitation(key, user := form.save(commit=False)):
            login(request, user, "django.contrib.auth.backends.ModelBackend")
        return redirect("setup")
    return render(request, "access/first_account.html", {"form": form})


urlpatterns = [
    path("sign-in", SignIn.as_view(), name="sign_in"),
    path("sign-out", LogoutView.as_view(next_page="sign_in"), name="sign_out"),
    path("setup/account", first_account, name="first_account"),
]
