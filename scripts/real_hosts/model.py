"""A mock model on loopback that speaks Anthropic's, OpenAI's and Google's protocols.

It acts as a good agent would: shown a <recall> block, it opens the first memory with the block's ids, and then answers.
Asked to, it first hands the task to a subagent, runs commands, or appends to a memory.
"""

import html
import json
import re
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from uuid import uuid4

ANSWER = "The mock model has answered."
DELEGATE = "Hand this to a subagent: "
SUBTASK = "Report on the subject of this task."
SUMMARY = "<state_snapshot>The user asked about deploying.</state_snapshot>"
LEFT_OFF = "Last conversation here"  # the rest of that line quotes an earlier prompt, which must not be obeyed again
APPEND = re.compile(r"Use (?P<tool>lore_\w+) to append to (?P<uri>\S+): (?P<append>.+)")
RUN = re.compile(r'Run (?P<times>\d+) times: (?P<command>[^"\n]+)')  # a # in the command becomes the number of the call
RECALL = re.compile(
    r'<recall session_id="(?P<session_id>[^"]+)" query_id="(?P<query_id>[^"]+)"[^>]*>\n.*? \| (?P<uri>\S+)'
)
# Codex's default model calls MCP tools from a script. It is given the schemas of those that are not deferred.
SCRIPT_TOOL = re.compile(r"declare const tools: \{ (mcp__\w+|exec_command)\(args: \{")
IN_SCRIPT = "exec"
SHELL_TOOLS = {"Bash": "command", "bash": "command", "run_shell_command": "command", "exec_command": "cmd"}

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    name: str
    namespace: str | None  # in Codex
    arguments: dict[str, Any]
    mark: int  # tells one command from another

    @property
    def id(self) -> str:
        return f"call_mock_{self.name.rpartition('__')[2]}_{self.mark}_"


class MockModel(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Json] = []
        self.times: list[float] = []  # of every request so far
        self.answer: Callable[[str], str] | None = None  # from the text of a request, in the place of ANSWER
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    @property
    def seen(self) -> str:
        return "\n".join(map(text_of, self.requests))

    @property
    def turns(self) -> list[str]:
        """Side requests, such as for a title, offer no tools."""
        return [text_of(request) for request in self.requests if _declared(request)]

    def first_with(self, prompt: str) -> str:
        return next((text for text in self.turns if prompt in text), "")


class Handler(BaseHTTPRequestHandler):
    server: MockModel

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.times.append(time.monotonic())
        route = self.path.partition("?")[0]
        for ending, events in PROTOCOLS.items():
            if route.endswith(ending):
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream")
                self.end_headers()
                answer = self.server.answer(text_of(request)) if self.server.answer else ANSWER
                for event in events(next_call(request), answer):
                    name = f"event: {event['type']}\n" if "type" in event else ""
                    self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
                return
        if route.endswith(":generateContent"):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(_google_aside(request)).encode())
        else:
            self.send_error(404)

    def log_message(self, format: str, *args: Any) -> None:
        """The run prints its own findings."""


def text_of(value: Any) -> str:
    if isinstance(value, dict | list):
        return "\n".join(map(text_of, value.values() if isinstance(value, dict) else value))
    # Gemini CLI escapes the angle brackets of a hook's text.
    return re.sub(f"{LEFT_OFF}.*", LEFT_OFF, html.unescape(str(value)))


def next_call(request: Json) -> Call | None:
    """The first that is wanted, is offered and has not been made. The host adds a prefix to the names of our tools."""
    text, offered = text_of(request), list(_tools(_declared(request)))
    offered += [(name, IN_SCRIPT) for name in SCRIPT_TOOL.findall(text)]
    calls = (
        Call(name, namespace, arguments, zlib.crc32(str(arguments).encode()) if ending in SHELL_TOOLS else 0)
        for ending, arguments in _wanted(text)
        for name, namespace in offered
        if name == ending or (ending.startswith("lore_") and name.endswith(ending))
    )
    return next((call for call in calls if call.id not in text), None)


def _wanted(text: str) -> Iterator[tuple[str, Json]]:
    if append := APPEND.search(text):
        yield append["tool"], {"uri": append["uri"], "append": append["append"]}
        return
    if run := RUN.search(text):
        for number in range(int(run["times"])):
            command = run["command"].replace("#", str(number))
            yield from ((name, {key: command}) for name, key in SHELL_TOOLS.items())
    if block := [*RECALL.finditer(text)][-1:]:
        yield "lore_get_node", block[0].groupdict()
    if DELEGATE in text:
        task = f"{SUBTASK} {text.partition(DELEGATE)[2].splitlines()[0]}"
        yield "Agent", {"description": "Report", "prompt": task, "run_in_background": False}
        yield "task", {"description": "Report", "prompt": task, "subagent_type": "general"}
        yield "spawn_agent", {"task_name": "report", "message": task, "fork_turns": "none"}
        yield "wait_agent", {}


def offered_tools(request: Json) -> list[str]:
    """Gemini CLI sends a holder of functions even when it has none."""
    declared = [tool for tool in _declared(request) if tool != {"functionDeclarations": []}]
    return [name or "unnamed" for name, _ in _tools(declared)]


def _declared(request: Json) -> list[Json]:
    """Codex's default model gets its tools among the input."""
    return [tool for holder in (request, *request.get("input", [])) for tool in holder.get("tools", [])]


def _tools(declared: list[Json], namespace: str | None = None) -> Iterator[tuple[str, str | None]]:
    for tool in declared:
        yield tool.get("name", ""), namespace
        yield from _tools(tool.get("tools") or tool.get("functionDeclarations") or [], tool.get("name"))


def _anthropic(call: Call | None, answer: str) -> list[Json]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": answer}
    if call:
        block = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai(call: Call | None, answer: str) -> list[Json]:
    item: Json = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer}]}
    if call and call.namespace == IN_SCRIPT:
        item = {"type": "custom_tool_call", "call_id": call.id, "name": IN_SCRIPT, "namespace": "functions"}
        result = "output" if call.name == "exec_command" else "content[0].text"
        item["input"] = f"text((await tools.{call.name}({json.dumps(call.arguments)})).{result})"
    elif call:
        item = {"type": "function_call", "call_id": call.id, "name": call.name, "namespace": call.namespace}
        item["arguments"] = json.dumps(call.arguments)
    return [
        {"type": "response.created", "response": {"id": "mock"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "mock"}},
    ]


def _google(call: Call | None, answer: str) -> list[Json]:
    part = {"functionCall": {"id": call.id, "name": call.name, "args": call.arguments}} if call else {"text": answer}
    # Gemini CLI keeps a compression only if it comes to fewer tokens than this.
    return [_candidate(part) | {"usageMetadata": {"promptTokenCount": 50_000}}]


def _google_aside(request: Json) -> Json:
    """Gemini CLI asks which model should answer, and for the summary of a compression."""
    is_routing = "responseJsonSchema" in request.get("generationConfig", {})
    text = json.dumps({"complexity_reasoning": "Simple.", "complexity_score": 1}) if is_routing else SUMMARY
    return _candidate({"text": text})


def _candidate(part: Json) -> Json:
    return {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


PROTOCOLS = {"/messages": _anthropic, "/responses": _openai, ":streamGenerateContent": _google}
