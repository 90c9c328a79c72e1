"""The Backups page, and its panel among the settings."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from access.staff import owners_only
from backups.downloads import export_response, file_response
from backups.folder import BackupKind
from backups.reading import MAX_UPLOAD_MB, read_file, read_upload
from backups.restoring import Restored, preview_restore, restore_backup
from backups.services import back_up, backup_failure, backup_status, saved_backup
from common.errors import Conflict
from web.forms import is_htmx, refusals_as_messages, refusals_on

NOTES_SHOWN = 30


class UploadForm(forms.Form):
    file = forms.FileField(
        label=gettext_lazy("Backup file"), error_messages={"required": gettext_lazy("Choose a file first.")}
    )


def failure_context(request: HttpRequest) -> dict[str, Any]:
    """For the note on every page. A template calls the function only if it shows the note."""
    return {"backup_failure": backup_failure}


@owners_only
def panel(request: HttpRequest) -> HttpResponse:
    return render(request, "backups/panel.html", {"status": backup_status()})


@owners_only
def backups(request: HttpRequest) -> HttpResponse:
    """The browser sends an uploaded file again after its preview, so none is kept here."""
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    context: dict[str, Any] = {"form": form, "limit": MAX_UPLOAD_MB}
    if form.is_valid():
        with refusals_on(form):
            upload = form.cleaned_data["file"]
            backup = read_upload(upload)
            context |= {"filename": upload.name, "preview": preview_restore(backup)}
            if "seal" in request.POST:
                return _report(request, restore_backup(backup, request.POST["seal"]))
    if request.method == "POST" and is_htmx(request):
        return render(request, "backups/upload_preview.html", context)
    return render(request, "backups/backups.html", context | {"status": backup_status()})


@owners_only
@require_POST
def back_up_now(request: HttpRequest) -> HttpResponse:
    try:
        messages.success(request, _("Saved the backup `%s`.") % back_up(BackupKind.MANUAL).filename)
    except Conflict as failure:
        if not backup_failure():  # else the page shows it already
            messages.error(request, str(failure))
    return redirect("backups")


@owners_only
def download(request: HttpRequest, filename: str = "") -> HttpResponseBase:
    return file_response(filename, as_json=False) if filename else export_response()


@owners_only
def restore(request: HttpRequest, filename: str) -> HttpResponse:
    backup = read_file(saved_backup(filename).path)
    if request.method == "POST":
        with refusals_as_messages(request):
            return _report(request, restore_backup(backup, request.POST.get("seal")))
    return render(request, "backups/restore.html", {"filename": filename, "preview": preview_restore(backup)})


def _report(request: HttpRequest, restored: Restored) -> HttpResponse:
    text = _("Memories restored: %(count)s. To go back, restore `%(previous)s`.")
    messages.success(request, text % {"count": f"{restored.memories:,}", "previous": restored.previous.filename})
    for note in restored.notes[:NOTES_SHOWN]:
        messages.warning(request, note)
    if (more := len(restored.notes) - NOTES_SHOWN) > 0:
        messages.warning(request, _("Further notes: %s. `lore restore FILE` prints them all.") % more)
    return HttpResponseClientRedirect(reverse("backups")) if is_htmx(request) else redirect("backups")


urlpatterns = [
    path("backups", backups, name="backups"),
    path("backups/panel", panel, name="backup_panel"),
    path("backups/new", back_up_now, name="back_up"),
    path("backups/export", download, name="export_backup"),
    path("backups/<str:filename>/download", download, name="download_backup"),
    path("backups/<str:filename>/restore", restore, name="restore_backup"),
]
