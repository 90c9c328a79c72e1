import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

from django.db import connection
from django.test import Client


class Api:
    """The HTTP API, as the plugins call it."""

    def __init__(self, token):
        self.token = token

    def send(self, method, route, body=None, /, *, headers=None, **query):
        data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body)
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        return Client().generic(method, f"/api{route}?{urlencode(query)}", data, "application/json", headers=headers)

    def ok(self, method, route, body=None, /, **query):
        reply = self.send(method, route, body, **query)
        assert reply.status_code == 200, reply.content
        return json.loads(reply.getvalue()) if getattr(reply, "streaming", False) else reply.json()

    def node(self, method, uri, body=None):
        domain, path = uri.split("://")
        return self.send(method, "/browse/node", body, domain=domain, path=path)

    def try_create(self, uri, content="A note.", **fields):
        domain, path = uri.split("://")
        parent, _, title = path.rpartition("/")
        body = {"domain": domain, "parent_path": parent, "title": title, "content": content, **fields}
        return self.send("POST", "/browse/node", body)

    def create(self, uri, content="A note.", **fields):
        reply = self.try_create(uri, content, **fields)
        assert reply.status_code == 200, reply.content
        return reply.json()

    def read(self, uri):
        return self.node("GET", uri).json()["node"]

    def children(self, uri):
        return [child["uri"] for child in self.node("GET", uri).json()["children"]]

    def exists(self, uri):
        return self.node("GET", uri).status_code == 200

    def update(self, uri, **fields):
        reply = self.node("PUT", uri, fields)
        assert reply.status_code == 200, reply.content
        return reply.json()

    def move(self, old, new):
        return self.send("POST", "/browse/move", {"old_uri": old, "new_uri": new})

    def recall(self, prompt, **fields):
        return self.ok("POST", "/browse/recall", {"query": prompt, **fields})

    def shown(self, prompt, **fields):
        return [item["uri"] for item in self.recall(prompt, **fields)["items"]]

    def scores(self, prompt, **fields):
        return {row["uri"]: row["score"] for row in self.recall(prompt, **fields)["candidates"]}

    def search(self, query, **fields):
        return self.ok("POST", "/browse/search", {"query": query, **fields})["results"]

    def found(self, query, **fields):
        return [result["uri"] for result in self.search(query, **fields)]

    def configure(self, patch):
        return self.ok("PUT", "/settings", {"patch": patch})

    def index(self):
        return self.ok("GET", "/health")["index"]

    def event(self, name, runtime="claudecode", project=None, **normalized):
        body = {
            "runtime": {"runtime_id": runtime, "runtime_family": runtime},
            "event": {"name": name},
            "normalized": normalized,
            "project": project,
        }
        return self.ok("POST", "/lifecycle/event", body)

    def prompt(self, text, session_id="s1"):
        return self.event("prompt.submit", prompt=text, session_id=session_id)["host_output"]["value"] or ""

    def start(self, session_id="s1", **project):
        output = self.event("session.start", project=project, session_id=session_id)["host_output"]["value"]
        return output["hookSpecificOutput"]["additionalContext"] if output else ""

    def rpc(self, method, params, **query):
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return self.send("POST", "/mcp", body, headers={"Accept": "application/json, text/event-stream"}, **query)

    def tool(self, name, /, *, fails=False, **arguments):
        result = self.rpc("tools/call", {"name": name, "arguments": arguments}).json()["result"]
        assert result.get("isError", False) is fails, result
        return result["content"][0]["text"]


def refused(reply, status):
    """Check the status, and return the sentence that an agent would read."""
    assert reply.status_code == status, reply.content
    return reply.json()["detail"]


def at_once(action, inputs):
    """Run on a thread each, as concurrent requests do."""

    def run(value):
        try:
            return action(value)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(inputs)) as pool:
        return list(pool.map(run, inputs))
