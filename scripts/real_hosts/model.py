"""A mock model on loopback that speaks Anthropic's, OpenAI's and Google's protocols.

It acts as a good agent would: shown a <recall> block, it opens the first memory with the block's ids, and then answers.
"""

import html
import json
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

ANSWER = "The mock model has answered."
TOOL = "lore_get_node"
CALL_ID = "call_mock_1"
RECALL = re.compile(r'<recall session_id="(?P<session_id>[^"]+)" query_id="(?P<query_id>[^"]+)">\n.*? \| (?P<uri>\S+)')

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    name: str
    namespace: str | None
    arguments: dict[str, str]


class MockModel(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Json] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    @property
    def seen(self) -> str:
        return "\n".join(map(text_of, self.requests))

    def first_with(self, prompt: str) -> str:
        """Side requests, such as for a title, offer no tools."""
        turns = (text_of(request) for request in self.requests if request.get("tools"))
        return next((text for text in turns if prompt in text), "")


class Handler(BaseHTTPRequestHandler):
    server: MockModel

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        route = self.path.partition("?")[0]
        for ending, events in PROTOCOLS.items():
            if route.endswith(ending):
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream")
                self.end_headers()
                for event in events(next_call(request)):
                    name = f"event: {event['type']}\n" if "type" in event else ""
                    self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
                return
        self.send_error(404)

    def log_message(self, format: str, *args: Any) -> None:
        """The run prints its own findings."""


def text_of(value: Any) -> str:
    if isinstance(value, dict | list):
        return "\n".join(map(text_of, value.values() if isinstance(value, dict) else value))
    return html.unescape(str(value))  # Gemini CLI escapes the angle brackets of a hook's text


def next_call(request: Json) -> Call | None:
    text = text_of(request)
    tool, block = next(_tools(request.get("tools", [])), None), RECALL.search(text)
    return Call(*tool, block.groupdict()) if tool and block and CALL_ID not in text else None


def _tools(declared: list[Json], namespace: str | None = None) -> Iterator[tuple[str, str | None]]:
    """Ours, under whatever name the host gave it."""
    for tool in declared:
        if tool.get("name", "").endswith(TOOL):
            yield tool["name"], namespace
        yield from _tools(tool.get("tools") or tool.get("functionDeclarations") or [], tool.get("name"))


def _anthropic(call: Call | None) -> list[Json]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": ANSWER}
    if call:
        block = {"type": "tool_use", "id": CALL_ID, "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    message = {"id": f"msg_{block['type']}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai(call: Call | None) -> list[Json]:
    item: Json = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ANSWER}]}
    if call:
        item = {"type": "function_call", "call_id": CALL_ID, "name": call.name, "namespace": call.namespace}
        item["arguments"] = json.dumps(call.arguments)
    return [
        {"type": "response.created", "response": {"id": "mock"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "mock"}},
    ]


def _google(call: Call | None) -> list[Json]:
    part = {"functionCall": {"id": CALL_ID, "name": call.name, "args": call.arguments}} if call else {"text": ANSWER}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


PROTOCOLS = {"/messages": _anthropic, "/responses": _openai, ":streamGenerateContent": _google}
