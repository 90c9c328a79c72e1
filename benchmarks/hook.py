"""What `lore hook` adds to a bare Python start: `python benchmarks/hook.py [RUNS]`.

The server is a mock on loopback that answers at once, so the figures leave out recall itself.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

BLOCK = "<recall>\n0.91 | project://shop/deploy | deploy\n</recall>"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"host_output": {"mode": "stdout_text", "value": BLOCK}}).encode())

    def log_message(self, *_: object) -> None:
        pass


def measure(home: Path, url: str, runs: int) -> dict[str, list[float]]:
    (home / "shop/.git").mkdir(parents=True)
    (home / "shop/.git/config").write_text('[remote "origin"]\n\turl = git@example.com:acme/shop.git\n')
    (home / "shop/.lore.json").write_text('{"project": "project://shop"}')
    payload = {"hook_event_name": "UserPromptSubmit", "cwd": str(home / "shop"), "prompt": "How do we deploy?"}
    # An installed package has its bytecode; the first round, which is not counted, writes it here.
    environment = {"HOME": str(home), "LORE_BASE_URL": url, "PYTHONPYCACHEPREFIX": str(home / "bytecode")}
    commands = {
        "bare Python": ([sys.executable, "-c", "pass"], ""),
        "lore hook": ([str(Path(sys.executable).with_name("lore")), "hook", "claude-code"], BLOCK),
    }
    times_ms: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(runs + 1):
        for name, (command, expected) in commands.items():  # in turns, so that other load falls on both
            start = time.perf_counter()
            result = subprocess.run(command, input=json.dumps(payload), env=environment, capture_output=True, text=True)
            times_ms[name].append((time.perf_counter() - start) * 1000)
            if result.stdout != expected:
                sys.exit(f"{name} printed {result.stdout!r} {result.stderr}")
    return {name: values[1:] for name, values in times_ms.items()}


def main() -> None:
    runs = int(sys.argv[1]) if sys.argv[1:] else 100
    with HTTPServer(("127.0.0.1", 0), Handler) as server, tempfile.TemporaryDirectory() as home:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        times_ms = measure(Path(home), f"http://127.0.0.1:{server.server_port}", runs)
        server.shutdown()
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores, {runs} runs each")
    for name, values in times_ms.items():
        p95 = statistics.quantiles(values, n=20)[-1]
        print(f"{name:12} median {statistics.median(values):5.1f} ms, p95 {p95:5.1f} ms")
    bare, hook = map(statistics.median, times_ms.values())
    print(f"{'added':12} median {hook - bare:5.1f} ms")


if __name__ == "__main__":
    main()
