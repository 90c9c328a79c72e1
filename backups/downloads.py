"""Backups as HTTP attachments, for the API and the console alike."""

from django.http import FileResponse, HttpResponse
from django.utils.http import content_disposition_header

from backups.reading import unreadable
from backups.services import saved_backup
from backups.snapshot import take_snapshot


def export_response() -> HttpResponse:
    backup = take_snapshot()
    disposition = content_disposition_header(True, f"lore-backup-{backup.created_at:%Y-%m-%d-%H-%M-%S}.json")
    return HttpResponse(backup.model_dump_json(), "application/json", headers={"Content-Disposition": disposition})


def file_response(filename: str) -> FileResponse:
    path = saved_backup(filename).path
    try:
        return FileResponse(path.open("rb"), as_attachment=True)
    except OSError as error:
        raise unreadable(path, error) from error
