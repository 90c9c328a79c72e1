"""Backups as HTTP attachments."""

from collections.abc import Iterator
from tempfile import SpooledTemporaryFile, gettempdir
from typing import IO

from django.http import FileResponse, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from backups.compression import DAMAGE, SUFFIX, unpacked, write_packed
from backups.reading import MB, broken_compression, unreadable
from backups.services import saved_backup
from backups.snapshot import taking_snapshot
from common.errors import Conflict

EXPORT_IN_MEMORY = 16 * MB  # compressed. So most libraries can be taken off a disk that is full


def export_response() -> StreamingHttpResponse:
    """Taken whole before the first byte is sent, so that a slow client holds no transaction open."""
    now, file = timezone.now(), SpooledTemporaryFile(EXPORT_IN_MEMORY)  # noqa: SIM115  (the reply closes it)
    try:
        with taking_snapshot(now) as pieces:
            write_packed(file, pieces)
    except OSError as error:
        text = _("Cannot write a temporary file in `%(folder)s`: %(cause)s. Free some space, or set `TMPDIR`.")
        raise Conflict(text % {"folder": gettempdir(), "cause": error.strerror}) from error
    return _as_json(file, f"lore-backup-{now:%Y-%m-%d-%H-%M-%S}.json")


def file_response(filename: str, *, as_json: bool) -> StreamingHttpResponse:
    """Otherwise as it is stored, which is what fits an upload's limit."""
    path = saved_backup(filename).path
    try:
        file = path.open("rb")
        return _as_json(file, filename.removesuffix(SUFFIX)) if as_json else FileResponse(file, as_attachment=True)
    except OSError as error:
        raise unreadable(path, error) from error


def _as_json(file: IO[bytes], filename: str) -> StreamingHttpResponse:
    """Unpacked twice: a damaged file is then refused with its cause, and a cut download shows by its length."""
    try:
        file.seek(0)
        length = sum(map(len, unpacked(file)))
    except DAMAGE as error:
        file.close()
        raise broken_compression(error) from error

    def chunks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from unpacked(file)

    headers = {"Content-Disposition": content_disposition_header(True, filename), "Content-Length": length}
    return StreamingHttpResponse(chunks(), "application/json", headers=headers)
