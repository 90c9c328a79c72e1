"""Times each interface of a running server, beside a baseline: its own health check, which makes one query.

    python benchmarks/interfaces.py --url http://127.0.0.1:18901 --token TOKEN

Use a scratch server. This adds to the recall log, and writes to a domain of its own, which it empties again.
"""

import argparse
import inspect
import json
import random
import time
import uuid
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path
from statistics import quantiles
from typing import Any
from urllib.parse import urlsplit

LIBRARIES = Path(__file__).parent / "libraries" / "own"
WARM_UP, ROUNDS = 5, 100


def column(file_name: str, field: str) -> list[str]:
    lines = [line for file in sorted(LIBRARIES.glob(f"*/{file_name}")) for line in file.read_bytes().splitlines()]
    return random.Random(0).sample([json.loads(line)[field] for line in lines], len(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--url", required=True)
    parser.add_argument("--token", required=True)
    options = parser.parse_args()
    connection = HTTPConnection(urlsplit(options.url).netloc)
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}

    def call(method: str, route: str, body: Any = None, token: str = options.token) -> None:
        payload = json.dumps(body).encode() if body else None
        connection.request(method, f"/api{route}", payload, headers | {"Authorization": f"Bearer {token}"})
        reply = connection.getresponse()
        if (text := reply.read()) and reply.status != 200:
            raise SystemExit(f"{route}: {reply.status} {text!r}")

    def event(name: str, prompt: str = "") -> None:
        normalized = {"session_id": uuid.uuid4().hex, "prompt": prompt}
        runtime = {"runtime_family": "claudecode", "runtime_id": "claudecode"}
        body = {"runtime": runtime, "event": {"name": name}, "normalized": normalized}
        call("POST", "/lifecycle/event", body | ({} if prompt else {"project": {"dir_name": "shop"}}))

    def tool(name: str, **arguments: str) -> None:
        call(
            "POST",
            "/mcp",
            {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}},
        )

    prompts, contents, code = (
        column("queries.jsonl", "query"),
        column("memories.jsonl", "content"),
        inspect.getsource(argparse),
    )
    domain = f"benchmark_{uuid.uuid4().hex[:8]}"
    cases: dict[str, Callable[[int], None]] = {
        "baseline: health": lambda n: call("GET", "/health", token=""),
        "prompt": lambda n: event("prompt.submit", prompts.pop()),
        "prompt, 20,000 characters of code": lambda n: event(
            "prompt.submit", f"{prompts.pop()}\n\n{code[n * 500 :][:19_500]}"
        ),
        "prompt, 20,000 characters of prose": lambda n: event("prompt.submit", " ".join(contents[n:])[:20_000]),
        "session start": lambda n: event("session.start"),
        "REST recall": lambda n: call("POST", "/browse/recall", {"query": prompts.pop()}),
        "REST search": lambda n: call("POST", "/browse/search", {"query": prompts.pop()}),
        "MCP search": lambda n: tool("lore_search", query=prompts.pop()),
        "REST create": lambda n: call(
            "POST", "/browse/node", {"domain": domain, "title": f"n{n}", "content": contents[n]}
        ),
        "MCP open": lambda n: tool("lore_get_node", uri=f"{domain}://n{n}"),
        "MCP update": lambda n: tool("lore_update_node", uri=f"{domain}://n{n}", content=contents[-n - 1]),
        "REST delete": lambda n: call("DELETE", f"/browse/node?domain={domain}&path=n{n}"),
    }
    print(f"{'':36}{'p50 ms':>8}{'p95 ms':>8}")
    for name, case in cases.items():
        took_ms = []
        for number in range(WARM_UP + ROUNDS):
            started = time.perf_counter()
            case(number)
            took_ms.append((time.perf_counter() - started) * 1000)
        cuts = quantiles(took_ms[WARM_UP:], n=100)
        print(f"{name:36}{cuts[49]:8.1f}{cuts[94]:8.1f}", flush=True)


if __name__ == "__main__":
    main()
