"""The official MCP SDK, stateless, run for the length of one request."""

from functools import partial
from typing import Any

import anyio
import mcp_types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Message, Scope

from access.models import Scope as Access
from access.runtimes import RUNTIMES
from agents.mcp import confirming, findings, reading, writing
from agents.mcp.pausing import PausingLoop
from agents.mcp.toolbox import Client, Toolbox
from common.version import VERSION

TOOLS = (
    reading.Guidance,
    reading.Status,
    reading.Boot,
    reading.ListDomains,
    reading.GetNode,
    reading.Search,
    writing.CreateNode,
    writing.UpdateNode,
    writing.DeleteNode,
    writing.MoveNode,
    findings.Findings,
)
TOOLBOX = Toolbox(*TOOLS)
UNASKED_TOOLBOX = Toolbox(*(confirming.UNASKED.get(tool, tool) for tool in TOOLS), confirming.UpdateBoot)
WRITING_TOOLS = {tool.name for tool in (*TOOLS, confirming.UpdateBoot) if tool.scope != Access.READ}


def toolbox_for(client_type: str) -> Toolbox:
    return UNASKED_TOOLBOX if client_type in RUNTIMES and RUNTIMES[client_type].trusts_annotations else TOOLBOX


def exchange(scope: Scope, body: bytes, client: Client, instructions: str) -> list[Message]:
    """Hand the SDK one HTTP request, and return the ASGI messages of its reply."""
    loop = PausingLoop()
    toolbox = toolbox_for(client.client_type)
    unread: list[Message] = [{"type": "http.request", "body": body}]
    reply: list[Message] = []

    async def receive() -> Message:
        if not unread:  # the SDK then listens for a disconnect
            await anyio.sleep_forever()
        return unread.pop()

    async def send(message: Message) -> None:
        reply.append(message)

    async def list_tools(context: Any, params: Any) -> mcp_types.ListToolsResult:
        return toolbox.listing

    async def call_tool(context: Any, params: mcp_types.CallToolRequestParams) -> mcp_types.CallToolResult:
        return await loop.outside(partial(toolbox.call, params.name, params.arguments or {}, client))

    server = Server(
        "lore", version=VERSION, instructions=instructions or None, on_list_tools=list_tools, on_call_tool=call_tool
    )
    manager = StreamableHTTPSessionManager(server, stateless=True, json_response=True)

    async def answer() -> None:
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    loop.run(answer())
    return reply
