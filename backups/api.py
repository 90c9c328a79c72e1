"""Lore's one backup route, on which `action` chooses what is done."""

from typing import Any

from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import ParseError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.models import Scope
from backups.downloads import export_response, file_response
from backups.folder import BackupKind
from backups.reading import MAX_UPLOAD_MB, Document, Upload, document_at, read_file
from backups.restoring import preview_restore, restore_backup
from backups.services import back_up, backup_status, saved_backup
from common.errors import Invalid
from web.shapes import Shape, Text


class BackupQuery(Shape):
    action = serializers.ChoiceField(["status", "list", "export", "download"], default="status", allow_blank=True)
    filename = Text(default="", help_text="For `download`.")


class BackupOrder(Shape):
    action = serializers.ChoiceField(["backup", "restore", "restore-file"], default="backup")
    data = serializers.DictField(required=False, help_text="For `restore`: the file.")  # type: ignore[assignment]
    filename = Text(default="", help_text="For `restore-file`.")
    dry_run = serializers.BooleanField(default=False, help_text="Say what a restore would do, and write nothing.")


class SavedBackup(Shape):
    filename = Text()
    kind = serializers.ChoiceField(BackupKind.values)
    size = serializers.IntegerField(help_text="In bytes.")
    created_at = serializers.DateTimeField()


class BackupState(Shape):
    enabled = serializers.BooleanField()
    last_backup = serializers.DateTimeField(source="last.created_at", allow_null=True)
    error = Text(allow_null=True, help_text="Why the last backup failed.")


class ChangedSetting(Shape):
    key = Text()
    before = serializers.JSONField()
    after = serializers.JSONField()


class BackupOutcome(Shape):
    success = serializers.BooleanField(default=True)
    backup = SavedBackup(required=False, help_text="The new backup; after a restore, that of the state before it.")
    memories = serializers.IntegerField(required=False)
    changes = serializers.IntegerField(required=False)
    settings = ChangedSetting(many=True, required=False)
    notes = serializers.ListField(child=Text(), required=False)


class BackupApi(APIView):
    scope = Scope.ADMIN

    @extend_schema(parameters=[BackupQuery], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> HttpResponseBase:
        """Needs the admin scope, since a backup holds deleted memories and the settings."""
        query = BackupQuery.read(request.query_params)
        if query["action"] == "export":
            return export_response()
        if query["action"] == "download":
            return file_response(query["filename"], as_json=True)
        status = backup_status()
        if query["action"] == "list":
            return Response({"backups": [SavedBackup.show(file) for file in status.files]})
        return Response(BackupState.show(status) | {"local_count": len(status.files), "webdav_enabled": False})

    @extend_schema(
        request=BackupOrder,
        responses=BackupOutcome,
        description=f"Take a backup, or restore one. The body may be up to {MAX_UPLOAD_MB} MB.",
    )
    def post(self, request: Request) -> Response:
        try:
            # Read as a stream, which Django's limit for other bodies does not cover.
            return Response(BackupOutcome.show(_carry_out(Upload(request._request))))
        except Invalid as refusal:  # the protocol has 400 for a bad file
            raise ParseError(str(refusal)) from refusal


def _read_order(upload: Upload) -> tuple[dict[str, Any], Document]:
    """With what it has as `data`, whose checks have better messages than a serializer's."""
    body: dict[str, Any] = {}
    document = Document()
    with upload.parsing(when_blank=b"{}") as cursor:
        if not cursor.at_object:
            raise Invalid("The body is JSON, but not an object. Send one JSON object.")
        for key in cursor.members():
            if key == "data":
                body[key], document = {}, document_at(cursor)
            elif key in ("action", "filename", "dry_run", "format"):
                body[key] = cursor.value()
            else:
                cursor.skip()
    if "action" not in body and body.keys() & {"data", "format"}:
        raise Invalid('To restore a backup, send `{"action": "restore", "data": THE_FILE}`.')
    return BackupOrder.read(body), document


def _carry_out(upload: Upload) -> dict[str, Any]:
    order, document = _read_order(upload)
    if order["action"] == "backup":
        if order["dry_run"]:
            raise Invalid("`dry_run` goes with the action `restore` or `restore-file`.")
        return {"backup": back_up(BackupKind.MANUAL)}
    is_sent = order["action"] == "restore"
    backup = upload.checked(document) if is_sent else read_file(saved_backup(order["filename"]).path)
    if order["dry_run"]:
        return vars(preview_restore(backup))
    restored = restore_backup(backup)
    return vars(restored) | {"backup": restored.previous}


urlpatterns = [path("backup", BackupApi.as_view())]
