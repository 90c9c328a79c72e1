import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from backups.from_lore.defaults import DEFAULT_DIGESTS
from memories.models import Revision
from settings_app.services import current_settings
from tests.backups.support import at, export, lore, lore_file, restore, uuid
from tests.support.api import Api, refused


@pytest.fixture
def file(api, tmp_path):
    (tmp_path / "lore.json").write_text(json.dumps(lore_file()))
    return tmp_path / "lore.json"


@pytest.fixture
def old_server(api):
    class Lore(BaseHTTPRequestHandler):
        def do_GET(self):
            allowed = (self.path, self.headers["Authorization"]) == ("/api/backup?action=export", "Bearer old-token")
            self.send_response(200 if allowed else 401)
            self.end_headers()
            self.wfile.write(json.dumps(lore_file() if allowed else {}).encode())

    with HTTPServer(("127.0.0.1", 0), Lore) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def add_rows(file, table, *rows):
    data = json.loads(file.read_text())
    data["tables"][table] += rows
    data["stats"][table] += len(rows)
    file.write_text(json.dumps(data))


def history(number, *fields):
    revisions = Revision.objects.filter(node_uuid=uuid(number)).order_by("change_id")
    return list(revisions.values_list("change__operation", *fields))


def test_a_running_lore_comes_over_with_its_token(api, old_server):
    assert "refuses the token" in lore("migrate", "--from", old_server, "--token", "wrong", status=1)
    output = lore("migrate", "--from", old_server, "--token", "old-token")
    assert "Lore has 12 memories: 12 came over" in output
    assert f"LORE_PORT={old_server.rpartition(':')[2]} lore up" in output
    plugin = Api("old-token")
    assert plugin.found("webhooks") == ["project://shop/hooks"]
    plugin.update("project://shop/refunds", content="Edited here.")
    refused(plugin.send("GET", "/backup", action="export"), 403)


def test_history_comes_too(api, file):
    lore("migrate", "--from", file)
    assert history(3, "content", "glossary", "change__client_type") == [
        ("create", "退款在 7 天内退回。", [], ""),
        ("update", "退款在 14 天内退回。", [], "codex"),
        ("update", "退款在 14 天内退回。", ["refund"], ""),
    ]
    assert history(4, "path") == [("create", "hooks"), ("move", "shop/hooks")]
    assert history(2, "content") == [("create", "A shop?"), ("update", "The shop.")]
    assert history(7, "path") == [("create", "staging/port"), ("delete", "staging/port")]
    assert history(6, "change_id")[-1] == history(7, "change_id")[-1]
    assert history(6, "priority") == [("create", 4), ("delete", 4)]
    assert not api.exists("project://staging")


def test_purging_an_old_text_does_not_revive_a_deleted_memory(file):
    purge = {"id": "90", "event_type": "hard_delete", "node_uuid": uuid(7), "domain": "core", "path": ""}
    add_rows(file, "memory_events", purge | {"created_at": at(20), "before_snapshot": {"memory_id": 70}})
    lore("migrate", "--from", file)
    assert history(7, "path") == [("create", "staging/port"), ("delete", "staging/port")]
    assert history(6, "change_id")[-1] == history(7, "change_id")[-1]


def test_odd_data_is_kept_and_reported(api, file):
    output = lore("migrate", "--from", file)
    assert (api.read("my_notes://lost/child")["priority"], api.read("project://store")["content"]) == (0, "The shop.")
    for remark in ("not a valid URI", "had priority -3", "no content", "was missing", "a copy", "7 memories for 5"):
        assert remark in output
    saved = export(api)
    assert (restore(api, saved).status_code, export(api)["tables"]) == (200, saved["tables"])


def test_only_the_texts_for_agents_are_taken(file):
    output = lore("migrate", "--from", file)
    assert current_settings().stored == {"lifecycle.prompt_recall.preamble": "Open it first."}
    assert ("embedding.api_key, recall.display.min_display_score" in output, "old-key" in output) == (True, False)


def test_a_value_saved_as_lores_default_is_not_taken(file, monkeypatch):
    monkeypatch.setitem(DEFAULT_DIGESTS, "lifecycle.guidance.global", hashlib.sha256(b"As shipped.").hexdigest())
    saved = {"guidance.global": "As shipped.\n", "guidance.enabled": True, "boot.preamble": ""}
    add_rows(file, "app_settings", *({"key": f"lifecycle.{key}", "value": {"value": saved[key]}} for key in saved))
    output = lore("migrate", "--from", file)
    assert current_settings().stored.keys() == {"lifecycle.boot.preamble", "lifecycle.prompt_recall.preamble"}
    assert "Lore's defaults: lifecycle.guidance.enabled, lifecycle.guidance.global." in output


@pytest.mark.parametrize(("uri", "warned"), [("core://agent", True), ("project://shop", False)])
def test_a_displaced_boot_memory_is_reported_as_not_loaded(api, file, uri, warned):
    api.create(uri, "Ours.")
    assert (f"Sessions start with `{uri}`, not `{uri}_lore`" in lore("migrate", "--from", file)) == warned


def test_what_is_here_stays_and_a_second_run_adds_nothing(api, file):
    api.create("core://agent", "Ours.")
    assert "Lore's is at `core://agent_lore`" in lore("migrate", "--from", file)
    assert [api.read(f"core://{path}")["content"] for path in ("agent", "agent_lore")] == ["Ours.", "Run the tests."]
    api.node("DELETE", "project://shop/hooks")
    before = export(api)["tables"]
    assert "`project://shop/hooks` came over earlier" in lore("migrate", "--from", file)
    assert export(api)["tables"] == before
    lore("migrate", "--from", file, "--replace")
    assert (api.read("core://agent")["content"], api.exists("core://agent_lore")) == ("Run the tests.", False)


def test_the_api_restores_lores_file_if_it_is_whole(api):
    api.create("notes://ours")
    for table, cause in (("paths", "tables.paths"), ("memory_events", "`stats` gives")):
        data = lore_file()
        del data["tables"][table]
        assert cause in refused(restore(api, data), 400)
    assert (restore(api, lore_file()).json()["memories"], api.exists("notes://ours")) == (13, False)
