import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from django.db import connection, transaction

from backups.loading import all_or_nothing
from common.db.locks import Lock, lock_until_commit, wait_for_lock, waiting_at_most
from common.db.sql import fetch
from common.errors import Busy
from loreproject.serving import lanes
from tests.support.api import at_once, refused
from tests.support.stack import eventually

NEW = {"content": "Text.", "priority": 2, "glossary": []}
WAITING = "select count(*) from pg_locks where locktype = 'advisory' and not granted"


@contextmanager
def restoring():
    """On another connection."""
    begun, over = threading.Event(), threading.Event()

    def hold():
        with all_or_nothing():
            begun.set()
            over.wait()
        connection.close()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(hold)
        try:
            assert begun.wait(30)
            yield
        finally:
            over.set()


def test_recall_goes_on_while_writers_wait_and_then_they_all_write(live, monkeypatch):
    monkeypatch.setattr(lanes, "LOCK_WAIT_S", 100)
    live.create("notes://kestrel", "Kestrels nest here.")
    with ThreadPoolExecutor(32) as pool:
        with restoring():
            writes = [pool.submit(live.create, f"notes://rest_{n}") for n in range(16)]
            writes += [pool.submit(live.tool, "lore_create_node", uri=f"notes://mcp_{n}", **NEW) for n in range(16)]
            eventually(lambda: sum(bool(client.requests) for client in live.server._clients()) == 32)
            eventually(lambda: fetch(WAITING)[0][0])
            assert live.event("prompt.submit", prompt="Where do kestrels nest?", session_id="s")["ok"]
            assert "nest here" in live.tool("lore_get_node", uri="notes://kestrel")
            assert live.found("kestrels") == ["notes://kestrel"]
            assert live.http.get("/recall").status_code == 302
            assert not any(write.done() for write in writes)
        assert all(write.result() for write in writes)


def test_writers_give_up_with_the_cause(live, monkeypatch):
    monkeypatch.setattr(lanes, "LOCK_WAIT_S", 0)
    monkeypatch.setattr(lanes, "LEAST_LOCK_WAIT_S", 0.01)
    with restoring():
        for reply in at_once(live.try_create, [f"notes://n{n}" for n in range(8)]):
            assert ("restore" in refused(reply, 503), reply.json()["code"]) == (True, "busy")
        assert "restore" in refused(live.send("PUT", "/settings", {"patch": {"recall.safety.timeout_ms": 900}}), 503)
        assert "restore" in live.tool("lore_create_node", fails=True, uri="notes://a", **NEW)
    assert live.ok("GET", "/browse/domains") == []


def test_the_console_gives_up_and_tells_the_browser_to_keep_the_text(api, owner):
    owner.get("/memories/new")
    typed = {"uri": "notes://a", "content": "Typed with care.", "priority": 2}
    with restoring(), waiting_at_most(0.01):
        reply = owner.post("/memories/new", typed)
    assert (reply.status_code, "such as a restore" in reply.text, "drafts.js" in reply.text) == (503, True, True)
    assert reply.cookies["lore_outcome"].value == "refused"


def test_giving_up_leaves_the_transaction_usable_and_no_limit_behind(api):
    with restoring(), waiting_at_most(0.01), transaction.atomic():
        with pytest.raises(Busy):
            lock_until_commit(Lock.LIBRARY)
        assert fetch("select current_setting('lock_timeout')") == [("0",)]
        with pytest.raises(Busy), wait_for_lock(Lock.LIBRARY):
            pass
