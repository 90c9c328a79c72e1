"""MCP over streamable HTTP, behind the same tokens as the REST API."""

import json
from http import HTTPStatus
from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ParseError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.authentication import grant_of
from access.clients import MCP, client_type_of
from access.models import Scope
from access.origins import has_foreign_origin
from agents.settings import instructions_for
from analytics.bills import note_sent
from analytics.models import SentText
from common.errors import Forbidden
from settings_app.services import current_settings
from web.bodies import storable_json

PARSE_ERROR, SERVER_ERROR = -32700, -32000
# The methods whose replies reach the model.
OCCASIONS = {
    "initialize": SentText.Occasion.START,
    "tools/list": SentText.Occasion.START,
    "tools/call": SentText.Occasion.TOOL,
}


def _occasion(body: bytes) -> SentText.Occasion | None:
    """Of a message that the SDK has accepted."""
    return OCCASIONS.get(json.loads(body).get("method"))


def only_reads(body: bytes) -> bool:
    """Whether a message, which nothing has checked yet, calls no tool that writes."""
    from agents.mcp.server import WRITING_TOOLS

    try:
        return json.loads(body)["params"]["name"] not in WRITING_TOOLS
    except (ValueError, LookupError, TypeError, RecursionError):
        return True


class McpApi(APIView):
    scope = Scope.READ  # each tool asks for its own

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        if has_foreign_origin(request._request):
            raise Forbidden("A page of another site may not call MCP. Use a client that sends no `Origin` header.")
        super().initial(request, *args, **kwargs)

    @extend_schema(request=OpenApiTypes.OBJECT, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request) -> HttpResponse:
        """One JSON-RPC message of the Model Context Protocol. There are no sessions and no event stream."""
        # The SDK takes a second to import, which the worker and the `lore` command should not pay.
        from agents.mcp.server import exchange
        from agents.mcp.toolbox import Client

        body = storable_json(request).encode()
        headers = {name.lower(): value for name, value in request.headers.items()} | {"content-length": str(len(body))}
        scope = {
            "type": "http",
            "method": "POST",
            "path": request.path,
            "query_string": b"",
            "headers": [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers.items()],
        }
        client = Client(grant_of(request), client_type_of(request) or MCP)
        start, *parts = exchange(scope, body, client, instructions_for(client.client_type, current_settings()))
        reply = b"".join(part.get("body", b"") for part in parts)
        if start["status"] == HTTPStatus.OK and (occasion := _occasion(body)):
            note_sent(client.grant.name, client.client_type, occasion, reply.decode())
        return HttpResponse(
            reply,
            status=start["status"],
            headers={name.decode(): value.decode() for name, value in start["headers"]},
        )

    def handle_exception(self, exc: Exception) -> Response:
        reply = super().handle_exception(exc)
        error = {"code": PARSE_ERROR if isinstance(exc, ParseError) else SERVER_ERROR, "message": reply.data["detail"]}
        reply.data = {"jsonrpc": "2.0", "id": None, "error": error}
        return reply
