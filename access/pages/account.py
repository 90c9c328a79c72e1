"""A person's own page."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from access.handover import accept_token, decline_token, unclaimed_tokens
from access.people import count_memories
from access.roster import set_llm_consent
from access.staff import signed_in
from common.text import storable
from web.forms import refusals_as_messages


@sensitive_post_parameters()
def account(request: HttpRequest) -> HttpResponse:
    person = signed_in(request)
    form = PasswordChangeForm(request.user, request.POST or None)  # type: ignore[arg-type]
    form.fields["old_password"].widget.attrs.pop("autofocus")
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, _("Changed your password. Your other sessions have ended."))
        return redirect("account")
    offers = unclaimed_tokens().filter(offered_to=person)
    context = {"person": person, "form": form, "offers": offers, "memories": count_memories(person.pk)}
    return render(request, "access/account.html", context)


@require_POST
def llm_consent(request: HttpRequest) -> HttpResponse:
    set_llm_consent(signed_in(request), agrees="agrees" in request.POST)
    messages.success(request, _("Saved your choice."))
    return redirect("account")


@require_POST
def answer_offer(request: HttpRequest) -> HttpResponse:
    person, name = signed_in(request), storable(request.POST.get("token", ""))
    with refusals_as_messages(request):
        if "decline" in request.POST:
            decline_token(name, person)
            messages.success(request, _("Declined the token `%s`.") % name)
        else:
            copied = accept_token(name, person, with_copy="copy" in request.POST)
            text = _("The token `%(name)s` is yours now. Memories copied: %(copied)s.")
            messages.success(request, text % {"name": name, "copied": copied})
    return redirect("account")
