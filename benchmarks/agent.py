"""What an agent sends, over one lasting connection. A reply that is not a whole answer raises."""

import json
import uuid
from collections.abc import Mapping
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode

from common.tool_calls import ToolCall
from memories.services import Draft
from memories.uris import Uri

PROJECT = "shop"


class BadReply(Exception):
    pass


class Agent:
    def __init__(self, port: int, token: str) -> None:
        # http.client, since the client shares the processors with the server, and httpx would add 0.5 ms a call.
        self._connection = HTTPConnection("127.0.0.1", port, timeout=120)
        self._headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }

    def send(self, method: str, path: str, body: bytes | None, headers: Mapping[str, str]) -> bytes:
        self._connection.request(method, path, body, headers)
        reply = self._connection.getresponse()
        text = reply.read()
        if reply.status != 200:
            raise BadReply(f"{method} {path}: {reply.status} {text[:300]!r}")
        return text

    def call(self, method: str, route: str, body: Any = None, **query: str) -> Any:
        path = f"/api{route}?{urlencode(query)}" if query else f"/api{route}"
        return json.loads(self.send(method, path, json.dumps(body).encode() if body else None, self._headers))

    def prompt(self, text: str, session_id: str = "") -> Any:
        return self._event("prompt.submit", session_id, text)

    def hook_prompt(self, text: str, session_id: str, project: str = PROJECT) -> Any:
        """With all that the hook sends."""
        return self._event("prompt.submit", session_id, text, project=_in(project), wants_tool_watch=True)

    def start_session(self, session_id: str = "", project: str = PROJECT) -> Any:
        return self._event("session.start", session_id, "", project=_in(project))

    def tool_done(self, call: ToolCall, session_id: str, project: str = PROJECT) -> Any:
        return self._event("tool.done", session_id, "", {"tool": call._asdict()}, project=_in(project))

    def end_turn(self, answer: str, session_id: str, project: str = PROJECT) -> Any:
        return self._event("turn.end", session_id, "", {"answer": answer}, project=_in(project))

    def tool(self, name: str, **arguments: str) -> None:
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        reply = self.call("POST", "/mcp", message)
        if "error" in reply or reply["result"].get("isError"):
            raise BadReply(f"{name}: {reply}")

    def create(self, uri: Uri, like: Draft) -> None:
        fields = {name: getattr(like, name) for name in ("content", "disclosure", "glossary", "priority")}
        self.call(
            "POST", "/browse/node", fields | {"domain": uri.domain, "parent_path": uri.parent.path, "title": uri.title}
        )

    def delete(self, uri: Uri) -> None:
        self.call("DELETE", "/browse/node", domain=uri.domain, path=uri.path)

    def _event(self, name: str, session_id: str, prompt: str, given: Any = None, **more: Any) -> Any:
        body = {
            "runtime": {"runtime_family": "claudecode", "runtime_id": "claudecode"},
            "event": {"name": name},
            "normalized": {"session_id": session_id or uuid.uuid4().hex, "prompt": prompt} | (given or {}),
        }
        reply = self.call("POST", "/lifecycle/event", body | more)
        if any(f"notice://recall/{kind}" in str(reply) for kind in ("timeout", "slow_embedder")):
            raise BadReply(f"{name} ran out of time")
        return reply


def _in(project: str) -> dict[str, str]:
    return {"dir_name": project, "repo_name": project, "branch": "main"}
