"""Accounts in the admin. Superuser status is the role of owner, and no other permission counts."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group, User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from access.models import Person
from access.roster import save_account
from common.errors import Forbidden
from web.forms import refusals_on

admin.site.unregister([Group, User])


class AccountForm(UserChangeForm):  # type: ignore[type-arg]
    class Meta:
        help_texts = {
            "is_active": gettext_lazy(
                "A person can sign in and use their tokens only while both this and staff status are ticked."
            ),
            "is_superuser": gettext_lazy("Makes this person an owner, who manages people, settings and backups."),
        }

    def _post_clean(self) -> None:
        super()._post_clean()  # type: ignore[misc]
        if not self.errors:
            with refusals_on(self):
                save_account(self.instance)


@admin.register(User)
class AccountAdmin(UserAdmin):  # type: ignore[type-arg]
    form = AccountForm
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        (gettext_lazy("Permissions"), {"fields": ["is_active", "is_staff", "is_superuser"]}),
    ]
    list_filter = ("is_staff", "is_superuser", "is_active")

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        """An owner who set a member's password could read what is theirs."""
        account = self.get_object(request, id) if self.has_change_permission(request) else None
        if account == request.user:
            return redirect("account")
        if account and Person.objects.filter(account=account).exists():
            text = _("Only %(name)s can set this password. On the server, `lore people invite %(name)s` prints a link.")
            raise Forbidden(text % {"name": account.username})
        return super().user_change_password(request, id, form_url)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        listed, counts, permissions, protected = super().get_deleted_objects(objs, request)
        text = _("%s, with tokens and personal memories. Remove them on the People page, which offers an export.")
        return (
            listed,
            counts,
            permissions,
            [*protected, *(text % one for one in Person.objects.filter(account__in=objs))],
        )
