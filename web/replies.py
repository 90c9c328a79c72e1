"""Errors as the protocol shapes them: `{"detail": sentence, "code": code}`."""

import logging
from collections.abc import Iterator
from typing import Any

import pydantic
from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, JsonResponse
from django.middleware.common import CommonMiddleware
from rest_framework.exceptions import APIException, ValidationError
from rest_framework.response import Response

from common import errors
from common.db.disk import disk_full, is_lack_of_space
from common.text import clip

logger = logging.getLogger(__name__)

STATUS_AND_CODE: dict[type[Exception], tuple[int, str]] = {
    errors.BadSettings: (400, "bad_settings"),
    errors.Forbidden: (403, "forbidden"),
    errors.NotFound: (404, "not_found"),
    errors.Conflict: (409, "conflict"),
    errors.BootProtected: (409, "protected_boot_path"),
    errors.Invalid: (422, "validation_error"),
    errors.ConnectionTestFailed: (502, "connection_test_failed"),
    errors.TooSlow: (503, "timeout"),
    errors.DiskFull: (507, "disk_full"),
}
DATABASE_ERRORS = (OperationalError, InterfaceError)
SERVER_FAULT = "The memory server failed on this request. Its owner can find the cause in logs/web.log."
DATABASE_DOWN = "The memory server cannot reach its database. Try again shortly; its owner can run `lore doctor`."


def error_reply(error: Exception, context: dict[str, Any]) -> Response | None:
    match error:
        case errors.Refusal():
            return _reply(*STATUS_AND_CODE[type(error)], str(error))
        case errors.Proposed():  # after any 2xx, Lore's plugins tell the agent that it is saved
            return _reply(409, "awaiting_approval", str(error))
        case errors.Busy():
            return _reply(503, "busy", str(error))
        case ValidationError():
            return _reply(422, "validation_error", describe_fields(error))
        case APIException():
            return _reply(error.status_code, error.default_code, str(error.detail))
        case RequestDataTooBig():
            megabytes = settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 1024**2
            return _reply(413, "too_large", f"The request body is over the limit of {megabytes} MB. Send less at once.")
        case TooManyFieldsSent():
            return _reply(400, "too_large", "The query string has too many parameters. Send only the documented ones.")
        case _ if is_lack_of_space(error):
            return error_reply(disk_full(), context)
        case _ if isinstance(error, DATABASE_ERRORS):
            logger.error("The database does not answer: %s", error)
            return _reply(503, "database_unavailable", DATABASE_DOWN)
    return None


def describe_fields(error: ValidationError) -> str:
    return clip(" ".join(_complaints(error.detail, "")), 600)


def describe_problems(error: pydantic.ValidationError) -> str:
    problems = ((".".join(map(str, problem["loc"])), problem["msg"]) for problem in error.errors()[:5])
    return " ".join(f"`{field}`: {message}." if field else f"{message}." for field, message in problems)


def _complaints(detail: Any, field: str) -> Iterator[str]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _complaints(inner, field if name == "non_field_errors" else f"{field}.{name}".lstrip("."))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _complaints(inner, field)
    else:
        yield f"`{field}`: {detail}" if field else str(detail)


def _reply(status: int, code: str, detail: str) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return Response({"detail": detail, "code": code}, status, headers=headers)


def unknown_route() -> JsonResponse:
    detail = "No such route. API routes start with /api and have no trailing slash; /api/schema lists them."
    return JsonResponse({"detail": detail, "code": "not_found"}, status=404)


def server_error() -> JsonResponse:
    return JsonResponse({"detail": SERVER_FAULT, "code": "server_error"}, status=500)


class ContentLengthMiddleware(CommonMiddleware):
    """Without the check of the Host header, which refuses a name such as Docker's `memory_server`."""

    def process_request(self, request: HttpRequest) -> None:
        return None
