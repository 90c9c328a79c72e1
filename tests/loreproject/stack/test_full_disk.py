"""On a full disk recall answers unlogged, writes and health name the disk, and all recovers with space."""

import errno
import shutil
import subprocess
from contextlib import contextmanager, suppress
from uuid import uuid4

import httpx
import psutil
import psycopg
import pytest

from common.db import disk
from common.db.sql import execute, fetch
from tests.support.stack import Stack, eventually, survivors

PROMPT = "who approves zephyrpay refunds?"
DISK_MB = 300


@pytest.fixture
def stack():
    with Stack() as stack:
        mount = ["mount", "-t", "tmpfs", "-o", f"size={DISK_MB}m,mode=700", "tmpfs", stack.home.root]
        if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("needs the right to mount a small tmpfs")
        try:
            yield stack.start()
        finally:
            stack.stop()
            subprocess.run(["umount", "--lazy", stack.home.root], check=True)


def fill(folder):
    assert shutil.disk_usage(folder).total <= DISK_MB * 1024**2
    with pytest.raises(OSError) as failure, (folder / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(1024**2))
    assert failure.value.errno == errno.ENOSPC


def health_of(stack):
    with suppress(httpx.TransportError):
        health = stack.api.send("GET", "/health").json()
        return health["status"], health["recall"], health["disk"]
    return None


def test_the_disk_fills_while_the_server_runs(stack):
    api, logged = stack.api, "select count(*) from analytics_loggedrecall"
    api.create("notes://a", "Zephyrpay refunds are approved by finance.")
    eventually(api.is_healthy)
    fill(stack.home.root)
    assert api.shown(PROMPT) == ["notes://a"]
    assert stack.query(logged) == [(0,)]
    assert health_of(stack) == ("degraded", "full", "full")
    refusal = api.send("PUT", "/browse/node", {"content": "New."}, domain="notes", path="a")
    assert (refusal.status_code, "disk is full" in refusal.json()["detail"]) == (507, True)

    before = stack.descendants()
    stack.service("worker").kill()
    with pytest.raises(psycopg.OperationalError, match=r"No space left|closed the connection"):
        for _ in range(10):  # until PostgreSQL needs a new file for its log, and panics
            stack.query("select pg_switch_wal(), pg_logical_emit_message(true, '', '', true)")
    eventually(lambda: not stack.home.reserve_file.exists() and health_of(stack) == ("degraded", "full", "full"))
    assert api.shown(PROMPT) == ["notes://a"]
    assert f"The disk of {stack.home.root} is full" in stack.lore("doctor", status=1)

    (stack.home.root / "filler").unlink()
    api.create("notes://b", "Written afterwards.")
    assert api.shown(PROMPT) == ["notes://a"]
    assert stack.query(logged) == [(1,)]
    eventually(lambda: api.is_healthy() and stack.home.reserve_file.exists())

    fill(stack.home.root)
    worker = stack.service("worker")
    worker.kill()
    eventually(lambda: not worker.is_running() and any("celery" in command_of(child) for child in stack.descendants()))
    everything = before + stack.descendants()
    stack.stop()
    assert survivors(everything) == []


def command_of(process):
    with suppress(psutil.Error):
        return " ".join(process.cmdline())
    return ""


@contextmanager
def postgresql_out_of_space():
    """As one on another machine is: nothing tells of it but the error that each write gets."""
    execute(
        "create function no_space() returns trigger language plpgsql as "
        "$$ begin raise 'could not extend file' using errcode = 'disk_full'; end $$"
    )
    try:
        for (table,) in fetch("select tablename::text from pg_tables where schemaname = 'public'"):
            execute(f"create trigger no_space before insert or update on {table} execute function no_space()")
        yield
    finally:
        execute("drop function no_space cascade")


def test_every_read_goes_on_when_postgresql_refuses_its_writes(api, model, monkeypatch):
    monkeypatch.setattr(disk, "_full_until", 0.0)
    api.create("notes://a", "Zephyrpay refunds are approved by finance.")
    execute("update access_token set last_used_at = null")
    with postgresql_out_of_space():
        assert api.start(repo_name="shop")
        assert "notes://a" in api.prompt(PROMPT)
        api.prompt("From now on, always run the linter before you commit. Remember that.")
        api.event("turn.end", session_id="s1", answer="Done.")
        assert api.shown(PROMPT, session_id="s2") == ["notes://a"]
        assert api.found("zephyrpay") == ["notes://a"]
        assert "finance" in api.tool("lore_get_node", uri="notes://a", session_id="s2", query_id=str(uuid4()))
        assert api.read("notes://a")["content"]
        assert "disk is full" in api.tool("lore_update_node", uri="notes://a", content="New.", fails=True)
        refusal = api.send("PUT", "/browse/node", {"content": "New."}, domain="notes", path="a")
        assert (refusal.status_code, refusal.json()["code"]) == (507, "disk_full")
        assert api.ok("GET", "/health")["disk"] == "full"


def test_the_console_says_so_for_as_long_as_the_disk_is_full(owner, monkeypatch):
    for full_until, is_told in ((float("inf"), True), (0.0, False)):
        monkeypatch.setattr(disk, "_full_until", full_until)
        assert ('id="disk-full"' in owner.get("/memories").text) == is_told
