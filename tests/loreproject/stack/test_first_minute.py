"""End to end: a real worker, a real web server and the real model."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.stack import Stack, eventually

PROMPT = "how do we deploy to production?"


@pytest.fixture(scope="module")
def stack():
    with Stack() as stack:
        yield stack.start()


def test_it_prints_the_address_and_where_the_token_is_but_not_the_token(stack):
    assert stack.url in stack.output
    assert str(stack.home.token_file) in stack.output
    assert stack.api.token not in stack.output
    assert stack.api.is_healthy()


def test_the_demo_is_loaded_recalled_and_removed(stack):
    assert "Added 16 memories" in stack.lore("demo")
    assert stack.api.index()["pending"] == 0
    output = stack.lore("recall", PROMPT)
    assert " | demo://pedalo/deploy | deploy" in output
    assert "below threshold" in output
    assert stack.query("select count(*) from analytics_loggedrecall") == [(0,)]
    assert "Removed 16" in stack.lore("demo", "--remove")
    assert "Silence" in stack.lore("recall", PROMPT)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_mcp_client_creates_searches_and_opens(stack, mode):
    uri = f"notes://{mode}"

    async def session():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {stack.api.token}"}, trust_env=False) as http,
            Client(streamable_http_client(f"{stack.url}/api/mcp", http_client=http), mode=mode) as client,
        ):
            calls = {
                "lore_create_node": {"uri": uri, "content": "Kestrels nest here.", "priority": 2, "glossary": []},
                "lore_search": {"query": "kestrel"},
                "lore_get_node": {"uri": uri},
            }
            return [(await client.call_tool(*call)).content[0].text for call in calls.items()]

    created, found, opened = asyncio.run(session())
    assert (created.splitlines()[0], uri in found, "Kestrels nest here." in opened) == (f"Created {uri}", True, True)


def test_manage_py_reaches_the_same_database(stack):
    stack.api.create("notes://managed", "Seen from manage.py")
    command = [sys.executable, Path(__file__).parents[3] / "manage.py", "dumpdata", "memories.Node"]
    assert (
        b"Seen from manage.py" in subprocess.run(command, env=stack.environment, capture_output=True, check=True).stdout
    )


def test_settings_status_doctor_and_rebuild_follow_a_failing_model_change(stack, new_endpoint):
    stack.api.create("notes://kept")
    eventually(stack.api.is_healthy)  # the model may still be loading
    assert "FAULT" not in stack.lore("doctor")
    endpoint = new_endpoint(fault=lambda request: (404, {"error": "no such model"}))
    pairs = [f"{key}={value}" for key, value in endpoint.settings.items()]
    assert "no such model" in stack.lore("settings", "--test", "embedding", *pairs, status=1)
    assert "uses the old model" in stack.lore("settings", *pairs)
    eventually(lambda: stack.api.index()["refill"]["error"])
    assert "no such model" in stack.lore("status")
    assert "lore rebuild --cancel" in stack.lore("doctor", status=1)
    stack.lore("rebuild", "--cancel")
    assert "embedding.provider = local" in stack.lore("settings")
    assert "The index is current" in stack.lore("rebuild")
    assert "from 0 to 1" in stack.lore("settings", "recall.display.min_display_score=60", status=1)


def test_eval_measures_a_folder_without_touching_the_library(stack, tmp_path):
    memory = {"uri": "own://backups", "content": "The staging database is restored every Sunday night."}
    cases = [
        {"query": "when is the staging database restored?", "relevant": ["own://backups"]},
        {"query": "ok", "relevant": []},
    ]
    (tmp_path / "memories.jsonl").write_text(json.dumps(memory))
    (tmp_path / "queries.jsonl").write_text("\n".join(map(json.dumps, cases)))
    state = "select (select count(*) from memories_revision), (select count(*) from analytics_loggedrecall)"
    before = stack.query(state)
    assert stack.lore("eval", str(tmp_path)).splitlines()[1].split()[1:4] == ["1.000"] * 3
    assert stack.query(state) == before

    (tmp_path / "memories.jsonl").unlink()
    assert "no such memory" in stack.lore("eval", str(tmp_path), status=1)
    stack.api.create(memory["uri"], "Something else entirely.")
    assert "missed own://backups" in stack.lore("eval", "--errors", str(tmp_path))
