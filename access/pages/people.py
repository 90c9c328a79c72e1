"""The People page, which is for owners."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from access.handover import copy_old_memories, offer_token, unclaimed_tokens
from access.invitations import VALID_DAYS, invite
from access.models import FinalExport, Person, Token
from access.people import count_memories, listed_people, person_named, stand_in
from access.roster import add_person, check_removal, remove_person, set_role
from access.staff import VISITS_STAND_IN, owners_only, signed_in
from access.tokens import revoke_token
from common.errors import NotFound
from common.text import storable
from web.forms import refusals_as_messages, refusals_on

NEW_LINK = "new_link"  # in the session only until the next page shows it, so that a reload invites nobody again


class InvitationForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"))
    role = forms.ChoiceField(
        label=gettext_lazy("Role"), choices=[("member", gettext_lazy("Member")), ("owner", gettext_lazy("Owner"))]
    )


@owners_only
def people(request: HttpRequest) -> HttpResponse:
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form), transaction.atomic():
            _invite(request, add_person(form.cleaned_data["name"], is_owner=form.cleaned_data["role"] == "owner"))
            return redirect("people")
    context = {
        "form": form,
        "new_link": request.session.pop(NEW_LINK, None),
        "valid_days": VALID_DAYS,
        "now": timezone.now(),
        "people": listed_people(),
        "tokens": Token.objects.filter(is_unclaimed=False).select_related("person").order_by("person__name", "name"),
        "unclaimed": unclaimed_tokens().select_related("offered_to"),
        "stand_in": stand_in(),
        "has_api_token": bool(settings.API_TOKEN),
        "exports": FinalExport.objects.defer("archive").order_by("-created_at"),
    }
    return render(request, "access/people.html", context)


def _invite(request: HttpRequest, person: Person) -> None:
    link = request.build_absolute_uri(f"{reverse('join')}?key={invite(person)}")
    request.session[NEW_LINK] = {"name": person.name, "link": link}


def _person(pk: int) -> Person:
    if person := Person.objects.filter(pk=pk).first():
        return person
    raise NotFound(_("That person has been removed."))


@require_POST
@owners_only
def change(request: HttpRequest, pk: int) -> HttpResponse:
    with refusals_as_messages(request):
        person = _person(pk)
        if "invite" in request.POST:
            _invite(request, person)
        elif "revoke" in request.POST:
            revoke_token(name := storable(request.POST["revoke"]), person.pk)
            messages.success(request, _("Revoked the token `%s`.") % name)
        elif (role := request.POST.get("role")) in ("owner", "member"):
            set_role(person, is_owner=role == "owner")
            text = _("%s is an owner now.") if role == "owner" else _("%s is a member now.")
            messages.success(request, text % person.name)
            if person == signed_in(request) and role == "member":
                return redirect("account")
    return redirect("people")


@owners_only
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    person = _person(pk)
    with refusals_as_messages(request):
        check_removal(person)
        if request.POST.get("name") != person.name:  # the first person's id passes on to the stand-in
            context = {"person": person, "memories": count_memories(person.pk)}
            tokens = Token.objects.filter(person=person).count()
            return render(request, "access/remove_person.html", context | {"tokens": tokens})
        export = remove_person(person, keep_export="discard" not in request.POST)
        text = _("Removed %s. The export of their memories is below.") if export else _("Removed %s.")
        messages.success(request, text % person.name)
    return redirect("people")


@owners_only
def final_export(request: HttpRequest, pk: int) -> HttpResponse:
    if "delete" in request.POST:
        FinalExport.objects.filter(pk=pk).delete()
        messages.success(request, _("Deleted the export."))
        return redirect("people")
    export = get_object_or_404(FinalExport, pk=pk)
    headers = {"Content-Disposition": content_disposition_header(True, export.file_name)}
    return HttpResponse(bytes(export.archive), content_type="application/zip", headers=headers)


@require_POST
@owners_only
def hand_over(request: HttpRequest) -> HttpResponse:
    with refusals_as_messages(request):
        if "copy" in request.POST:
            messages.success(request, _("Memories copied: %s.") % copy_old_memories(signed_in(request)))
        else:
            person = person_named(storable(request.POST.get("person", "")))
            offer_token(name := storable(request.POST.get("token", "")), person)
            if person == signed_in(request):
                return redirect("account")
            if person.is_stand_in:
                text = _("The token `%(token)s` stays with %(name)s.")
            else:
                text = _("Offered the token `%(token)s` to %(name)s, who can accept it on their account page.")
            messages.success(request, text % {"token": name, "name": person.name})
    return redirect("people")


@require_POST
@owners_only
def visit_stand_in(request: HttpRequest) -> HttpResponse:
    request.session[VISITS_STAND_IN] = "leave" not in request.POST
    return redirect("people" if "leave" in request.POST else "memories")
