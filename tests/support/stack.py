"""A real `lore up`, in a home and on a port of its own."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import httpx
import psutil
import psycopg

from loreproject.stack.home import Home
from tests.support.api import Api


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition, timeout_s=90):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class LiveApi(Api):
    def __init__(self, url, token):
        super().__init__(token)
        self.url = url
        self.http = httpx.Client(base_url=url, trust_env=False, timeout=30, verify=False)

    def send(self, method, route, body=None, /, *, headers=None, **query):
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        return self.http.request(method, f"/api{route}?{urlencode(query)}", json=body, headers=headers)

    def is_healthy(self):
        with suppress(httpx.TransportError):
            health = self.send("GET", "/health").json()
            return health["status"] == "ok" and not health["index"]["pending"] and not health["index"]["refill"]
        return False


class Stack:
    def __init__(self, python=sys.executable, **environment):
        self.program = [python, "-P", "-m", "loreproject"]
        self.home = Home(
            Path(tempfile.mkdtemp(prefix="lore test ", dir="/tmp")).resolve(), Home.from_environment().cache
        )
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.environment = {**os.environ, "LORE_HOME": str(self.home.root), "LORE_PORT": str(port), **environment}
        self.environment.pop("DJANGO_SETTINGS_MODULE", None)
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.home.root)

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait(90)

    @property
    def output(self):
        return (self.home.root / "output").read_text()

    def launch(self):
        with (self.home.root / "output").open("w") as output:
            command = [*self.program, "up"]
            self.process = subprocess.Popen(command, env=self.environment, stdout=output, stderr=output)

    def start(self):
        self.launch()
        eventually(lambda: "Ready at" in self.output or self.process.poll() is not None, 600)
        assert self.process.poll() is None, self.output
        self.api = self.client()
        return self

    def client(self):
        return LiveApi(self.url, self.environment.get("API_TOKEN") or self.home.token_file.read_text().strip())

    def lore(self, *arguments, status=0, **environment):
        command = [*self.program, *arguments]
        done = subprocess.run(command, env=self.environment | environment, capture_output=True, text=True, timeout=120)
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stdout + done.stderr
        return done.stdout + done.stderr

    def service(self, name):
        return psutil.Process(json.loads((self.home.root / "processes.json").read_text())[name][0])

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def query(self, sql):
        with psycopg.connect(self.home.database_url) as database:
            return database.execute(sql).fetchall()


def survivors(processes):
    """Those that still run. A container's first process may never collect the dead ones."""

    def runs(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    return [process for process in processes if runs(process)]
