"""What the hook does without, in order to start quickly, and that its stand-ins behave like the originals."""

import ipaddress
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from client.hook import quick_json
from client.hook.transport import is_loopback
from common.records import Record
from tests.client.hook.conftest import BLOCK, START, write
from tests.client.hook.test_projects import git
from tests.client.hook.test_tool_calls import edits, passes, watch

SLOW_MODULES = {"re", "json", "typing", "pathlib", "socket", "threading", "enum", "collections", "encodings.idna"}
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


def test_the_usual_events_import_nothing_slow(agent, monkeypatch):
    imported = set()

    def run(arguments, **streams):
        command = [sys.executable, "-I", "-S", "-X", "importtime", START, *arguments]
        done = subprocess.run(command, env=agent.environment, capture_output=True, **streams)
        imported.update(line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines())
        return done.stdout.decode()

    monkeypatch.setattr(agent, "run", run)
    git(agent.folder, "init")
    write(agent.folder / ".lore.json", '\ufeff{"project": "project://shop"}\r\n'.encode())
    watch(agent, globs=["*.sql"])
    assert agent.prompt() == BLOCK
    assert edits(agent, "app.py") == passes(agent, "git push && grep -rn 'a b' . | tail -3", "done") == ""
    assert "client.hook.shell" in imported and not imported & SLOW_MODULES


def test_the_users_python_path_and_folder_do_not_reach_it(agent):
    write(agent.folder / "client/__init__.py", b"raise SystemExit(2)")
    agent.environment["PYTHONPATH"] = str(agent.folder)
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "hello"}).encode()
    assert agent.run(["codex"], input=event, cwd=agent.folder) == BLOCK


def test_a_read_only_install_keeps_its_bytecode_in_the_home(agent):
    source, install = Path(START).parents[2], agent.home / "install"
    for package in ("client", "common"):
        shutil.copytree(source / package, install / package, ignore=shutil.ignore_patterns("__pycache__"))
    script = install / Path(START).relative_to(source)
    script.parent.chmod(0o555)
    if os.access(script.parent, os.W_OK):  # as root, who may write anywhere
        script.write_text(f"import os\nos.access = lambda path, _: '/install/' not in path\n{script.read_text()}")
    agent.command = [sys.executable, "-I", "-S", script]
    assert agent.prompt() == BLOCK
    assert list((agent.home / ".lore/bytecode").rglob("transport.*.pyc")) and not list(install.rglob("*.pyc"))


@settings(derandomize=True, deadline=None, database=None)
@given(JSON_VALUES, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]))
def test_json_is_read_and_written_as_by_the_standard_package(value, encoding):
    text = json.dumps(value, ensure_ascii=False)
    assert quick_json.dumps(value) == text
    assert quick_json.loads(f"\r\n{text}\r\n".encode(encoding)) == value
    with pytest.raises(quick_json.BadJson, match="line 2: Extra data"):
        quick_json.loads(f"{text}\n]")


def test_json_works_in_a_python_without_the_c_module(monkeypatch):
    monkeypatch.setitem(sys.modules, "_json", None)
    assert quick_json.loads(quick_json.dumps({"a": [1]})) == {"a": [1]}


@pytest.mark.parametrize("text", ["127.0.0.1", "127.9.9.9", "0.0.0.0", "::1", "::", "0.0.0.1", "7f00::", "10.0.0.1"])
def test_loopback_is_told_as_by_the_standard_package(text):
    address = ipaddress.ip_address(text)
    assert is_loopback(text) is (address.is_loopback or address.is_unspecified)
    assert not is_loopback(f"{text}.example.com")


@pytest.mark.parametrize("has_length", [True, False])
def test_a_long_reply_is_read_whole_from_localhost(agent, has_length):
    text = "记" * 100_000
    body = json.dumps({"host_output": {"mode": "stdout_text", "value": text}}).encode()
    length = b"content-LENGTH: %d\r\n" % len(body) if has_length else b""

    def answer():
        with listener.accept()[0] as connection:
            for piece in (b"HT", b"TP/1.1 200 OK\r\n" + length + b"\r", b"\n" + body):
                connection.sendall(piece)
            if not has_length:
                connection.shutdown(socket.SHUT_WR)
            while connection.recv(65_536):
                pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        agent.connect(f"http://localhost:{listener.getsockname()[1]}")
        assert agent.prompt() == text


def test_a_record_is_made_and_changed_like_a_named_tuple():
    class Point(Record):
        x: int
        y: int = 2

    assert Point(1) == Point(y=2, x=1) == (1, 2)
    assert Point(1)._replace(y=3)._asdict() == {"x": 1, "y": 3}
    for values, named in [((), {}), ((1, 2, 3), {}), ((1,), {"x": 1}), ((1,), {"z": 1})]:
        with pytest.raises(TypeError):
            Point(*values, **named)
