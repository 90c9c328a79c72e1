import json
from copy import deepcopy

from hypothesis import given, settings
from hypothesis import strategies as st

from backups import reading
from memories.index.models import TermCount, ViewVector
from memories.models import Node
from settings_app.services import current_settings
from tests.backups.support import export, lore, restore
from tests.support.api import at_once, refused
from tests.support.worker import catch_up

URIS = st.sampled_from(["a://x", "a://y", "a://x/p", "a://x/p/q", "a://y/p", "b://x"])
WRITES = st.lists(st.tuples(st.sampled_from(["create"] * 3 + ["edit", "move", "delete"]), URIS, URIS, st.text()))


def write(api, writes):
    """Those that are refused are part of the mix."""
    for action, uri, other, text in writes:
        if action == "create":
            api.try_create(uri, text, glossary=[text[:9]], disclosure=text[::-1])
        elif action == "move":
            api.move(uri, other)
        else:
            api.node("PUT" if action == "edit" else "DELETE", uri, {"content": text})


def derived():
    return set(Node.objects.values_list("uuid", "parent__uuid")), set(
        TermCount.objects.filter(nodes__gt=0).values_list()
    )


def test_any_library_comes_back_the_same(api):
    @settings(max_examples=15)
    @given(WRITES, WRITES)
    def round_trip(before, after):
        write(api, before)
        saved, tree_and_terms = export(api), derived()
        write(api, after)
        assert restore(api, saved).status_code == 200
        assert (export(api)["tables"], derived()) == (saved["tables"], tree_and_terms)

    round_trip()


def test_a_restore_is_indexed_and_can_be_taken_back(api, endpoint):
    api.create("notes://kept", "Herons wade.")
    api.create("notes://lost", "Otters swim.")
    saved = export(api)
    api.node("DELETE", "notes://lost")
    api.create("notes://later", "Badgers dig.")
    catch_up()
    previous = restore(api, saved).json()["backup"]["filename"]
    assert set(ViewVector.objects.values_list("node__path", flat=True)) == {"kept"}
    catch_up()
    assert (api.found("otters")[0], api.exists("notes://later"), api.index()["pending"]) == ("notes://lost", False, 0)
    api.ok("POST", "/backup", {"action": "restore-file", "filename": previous})
    assert api.children("notes://") == ["notes://kept", "notes://later"]


def test_settings_come_back_but_a_file_cannot_redirect_anything(api, endpoint):
    api.configure({"embedding.api_key": "ours", "recall.display.max_display_items": 5})
    before, saved = current_settings().stored, export(api)
    api.configure({"recall.display.max_display_items": 9, "recall.safety.timeout_ms": 900})
    foreign = {"embedding.base_url": "http://a.invalid", "embedding.api_key": "k", "backup.directory": "/a", "no": 1}
    saved["tables"]["settings"] += [{"key": key, "value": value} for key, value in foreign.items()]
    notes = restore(api, saved | {"stats": {}}).json()["notes"]
    assert (current_settings().stored, len(notes)) == (before, 3)


def test_a_bad_file_is_refused_with_the_cause_and_changes_nothing(api):
    api.create("notes://a")
    api.create("notes://a/b")
    saved = export(api)

    def changed(table, index, **fields):
        copy = deepcopy(saved)
        copy["tables"][table][index].update(fields)
        return copy

    for cause, data in {
        "not a backup": {"format": "zip"},
        "`null`": None,
        "Upgrade": saved | {"version": 99, "tables": None},
        "tables.revisions": saved | {"tables": {"nodes": [], "changes": [], "settings": []}},
        "`stats` gives the rows of `nodes` as 2": saved | {"tables": saved["tables"] | {"nodes": []}},
        "no parent": changed("nodes", 1, path="c/b"),
        "2 times": changed("nodes", 1, path="a"),
        "not a valid URI": changed("nodes", 1, path="a/</recall>"),
        "priority": changed("nodes", 0, priority=2**40),
        "no change": changed("revisions", 0, change_id=9),
        "older than its history": changed("revisions", 0, version=9),
    }.items():
        assert cause in refused(restore(api, data), 400)
    assert "cut short" in refused(api.send("POST", "/backup", json.dumps(saved).encode()[:-40]), 400)
    assert "To restore" in refused(api.send("POST", "/backup", saved), 400)
    assert (export(api)["tables"], api.ok("GET", "/backup")["local_count"]) == (saved["tables"], 0)


def test_a_failure_halfway_changes_nothing(api):
    api.create("notes://a")
    saved = export(api)
    broken = deepcopy(saved)
    broken["tables"]["changes"][0]["session_id"] = "".join(str(hash((n, 1))) for n in range(999))  # too long to index
    broken["tables"]["settings"] = [{"key": "backup.enabled", "value": False}]
    assert "database refuses" in refused(restore(api, broken | {"stats": {}}), 400)
    assert export(api)["tables"] == saved["tables"]


def test_nothing_is_restored_unless_the_survey_state_is_saved(api, unusable):
    empty = export(api)
    api.create("notes://a")
    api.configure({"backup.directory": unusable})
    assert "Cannot write a backup" in refused(restore(api, empty), 409)
    assert api.exists("notes://a")


def test_a_concurrent_write_is_in_the_library_or_in_the_saved_state(api):
    empty = export(api)
    replies = at_once(lambda n: api.try_create(f"notes://n{n}") if n != 3 else restore(api, empty), range(7))
    assert {reply.status_code for reply in replies} == {200}
    saved = api.send("GET", "/backup", action="download", filename=replies[3].json()["backup"]["filename"])
    assert json.loads(saved.getvalue())["stats"]["nodes"] + Node.objects.count() == 6


def test_a_body_has_its_own_limit(api, monkeypatch):
    padded = export(api) | {"padding": "x" * 3_000_000}
    assert restore(api, padded).status_code == 200
    monkeypatch.setattr(reading, "MAX_UPLOAD_BYTES", 1000)
    assert "lore restore FILE" in refused(restore(api, padded), 400)


def test_the_command_reads_a_file_that_windows_saved(api, tmp_path):
    api.create("notes://a", "退款\n")
    saved = export(api)
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "b.json").write_text(json.dumps(saved, indent=1, ensure_ascii=False), encoding, newline="\r\n")
        assert "Restored 1 memory and" in lore("restore", tmp_path / "b.json")
        assert export(api)["tables"] == saved["tables"]
    assert "No such file" in lore("restore", tmp_path / "none.json", status=1)
