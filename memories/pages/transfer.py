"""Importing and exporting Markdown. The browser sends the file again after the preview, so none is kept here."""

from contextlib import suppress
from functools import partial

from django import forms
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _
from redis import RedisError

from common.text import storable
from memories.forms import author_of
from memories.pages.browsing import render_beside_tree
from memories.transfer.exporting import export_archive
from memories.transfer.importing import import_source
from memories.transfer.sources import SUFFIXES, read_file
from memories.uris import Uri
from web.forms import is_htmx, refusals_on
from web.outcomes import saved

LISTED = 200
PROGRESS_KEPT_S = 60


class ImportForm(forms.Form):
    file = forms.FileField(
        label=_("A Markdown file or ZIP archive"),
        widget=forms.FileInput({"accept": ",".join([*SUFFIXES, ".zip"])}),
        help_text=_("A CLAUDE.md or AGENTS.md is split by heading."),
        allow_empty_file=True,
        error_messages={"required": _("Choose a folder or a file first.")},
    )
    uri = forms.CharField(
        label=_("Put the notes under"),
        required=False,
        help_text=_(
            "Give a URI such as project://shop. If you leave it blank, the notes go under notes:// and the folder's "
            "name. Exported memories keep their own URIs."
        ),
    )


def import_page(request: HttpRequest) -> HttpResponse:
    form, report, dry_run = ImportForm(), None, not request.POST.keys() & {"write", "seal"}
    seal = request.POST.get("seal") or None
    if request.method == "POST":
        form = ImportForm(request.POST, request.FILES)
    if form.is_valid():
        upload, under = form.cleaned_data["file"], form.cleaned_data["uri"]
        _keep_progress(request, 0)
        with refusals_on(form):
            report = import_source(
                read_file(storable(upload.name), upload),
                Uri.parse(under) if under else None,
                dry_run=dry_run,
                apply_edits=bool(seal),
                seal=seal,
                author=author_of(request),
                on_progress=partial(_keep_progress, request),
            )
    context = {"form": form, "report": report, "dry_run": dry_run, "listed": LISTED}
    if is_htmx(request):
        response = render(request, "memories/import_report.html", context)
        return saved(response) if report and not dry_run else response
    return render_beside_tree(request, "import", None, **context)


def progress(request: HttpRequest) -> HttpResponse:
    share = None
    with suppress(RedisError):
        share = cache.get(_progress_key(request))
    return JsonResponse({"share": share})


def export(request: HttpRequest) -> HttpResponse:
    disposition = content_disposition_header(True, f"memories-{timezone.localdate()}.zip")
    return HttpResponse(export_archive(), "application/zip", headers={"Content-Disposition": disposition})


def _keep_progress(request: HttpRequest, share: float) -> None:
    """Not in the database, where nothing shows until the import commits. Without Redis, only the bar is lost."""
    with suppress(RedisError):
        cache.set(_progress_key(request), share if share < 1 else None, PROGRESS_KEPT_S)


def _progress_key(request: HttpRequest) -> str:
    return f"import-progress:{request.user.pk}"


urlpatterns = [
    path("memories/import", import_page, name="import"),
    path("memories/export", export, name="export"),
    path("panels/import", progress, name="import_progress"),
]
