import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from client.hook import start

LORE = str(Path(sys.executable).with_name("lore"))
START = start.__file__
BLOCK = "<recall>\n0.91 | project://shop/deploy | 部署\n</recall>"


def reply(mode, value):
    return 200, {"host_output": {"mode": mode, "value": value}}


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())


class Agent:
    """A host in a throwaway home, which starts the real hook as `lore connect` has it do."""

    def __init__(self, home, server):
        self.home, self.server = home, server
        self.folder = home / "shop"
        self.folder.mkdir()
        self.environment = {"HOME": str(home), "LC_ALL": "C", "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
        self.command = [sys.executable, "-I", "-S", START]
        self.config = home / ".lore/config.json"
        self.trace_file = home / ".lore/hook-failures.jsonl"
        self.connect(server.url)

    def connect(self, url, token="sesame"):
        write(self.config, {"base_url": url, "api_token": token})

    def run(self, arguments, **streams):
        result = subprocess.run(
            [*self.command, *arguments], env=self.environment, capture_output=True, timeout=20, **streams
        )
        assert (result.returncode, result.stderr) == (0, b"")
        return result.stdout.decode()

    def fire(self, event, host="claude-code", **fields):
        payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(self.folder)} | fields
        return self.run([host], input=json.dumps(payload).encode())

    def start(self, **fields):
        return self.fire("SessionStart", **fields)

    def prompt(self, prompt="fix the login test", **fields):
        return self.fire("UserPromptSubmit", prompt=prompt, **fields)

    @property
    def sent(self):
        return self.server.requests[-1].body

    @property
    def trace(self):
        return self.trace_file.read_text()


@pytest.fixture
def new_server(new_endpoint):
    return lambda: new_endpoint(route="/api/lifecycle/event", fault=lambda _: reply("stdout_text", BLOCK))


@pytest.fixture
def agent(tmp_path, new_server):
    return Agent(tmp_path, new_server())
