"""A request while it arrives. No thread is taken until all of it is there, so its size is limited here."""

import io
from collections.abc import Callable
from typing import Any, Self
from urllib.parse import quote_from_bytes

from django.conf import settings
from waitress.parser import HTTPRequestParser
from waitress.utilities import RequestEntityTooLarge

from loreproject.serving.admission import is_upload, lane_for
from loreproject.serving.lanes import Lane

MAX_UPLOAD_BYTES = 1024**3  # a backstop: the views have lower limits, and explain them
UPLOAD_TOO_LARGE = "An upload is limited to 1 GB. Run `lore restore FILE` or `lore import FOLDER` on the server."
SMALL_BODY_BYTES = 64 * 1024
ASCII = bytes(range(128))


class WithheldBody(io.RawIOBase):
    def readinto(self, buffer: Any) -> int:
        raise OSError("The body is too large, and was not received.")


class Arrival(HTTPRequestParser):  # type: ignore[misc]
    """A body over Django's limit is withheld, unless it is an upload by someone who may make one.

    The request then goes on at once with only its length, and Django refuses it as it would have: 401, 403 or 413.
    """

    completed: bool
    error: Any
    is_withheld = is_admitted = awaits_admission = False

    def __init__(self, adjustments: Any, *, is_local: bool, ask_admission: Callable[[Self], None]) -> None:
        super().__init__(adjustments)
        self._is_local, self._ask_admission = is_local, ask_admission

    @property
    def lane(self) -> Lane:
        if self.error:
            return lane_for("GET", "/", None)
        is_small = self.completed and self.body_rcv is not None and self._size <= SMALL_BODY_BYTES
        return lane_for(self.command, self.path, self.body_rcv.getbuf().get() if is_small else None)

    @property
    def _size(self) -> int:
        return int(max(self.content_length, self.body_bytes_received))

    def parse_header(self, header_plus: bytes) -> None:
        if not header_plus.isascii():  # curl sends a query in Chinese as it was typed, which waitress would refuse
            line, end, headers = header_plus.partition(b"\r\n")
            header_plus = quote_from_bytes(line, ASCII).encode() + end + headers
        super().parse_header(header_plus)
        if self._is_local and self.headers.get("X_FORWARDED_PROTO") == "https":  # from a TLS proxy on this machine
            self.url_scheme = "https"

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        if self.body_rcv is None or self.is_withheld:
            return consumed
        if isinstance(self.error, RequestEntityTooLarge) and is_upload(self.path, self.headers):
            self.error = RequestEntityTooLarge(UPLOAD_TOO_LARGE)
        elif self.content_length >= MAX_UPLOAD_BYTES or (not self.completed and self._is_over_the_limit()):
            if not is_upload(self.path, self.headers):
                self.withhold()
            elif not (self.is_admitted or self.awaits_admission):
                self.awaits_admission = True
                self._ask_admission(self)
        return consumed

    def _is_over_the_limit(self) -> bool:
        return bool(max(self.content_length, len(self.body_rcv)) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE)

    def withhold(self) -> None:
        self.headers["CONTENT_LENGTH"] = str(self._size)
        self.is_withheld = self.completed = self.connection_close = True
        self.error = None

    def get_body_stream(self) -> Any:
        return WithheldBody() if self.is_withheld else super().get_body_stream()
