import json
import random
import tracemalloc
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from backups import compression, loading, reading
from backups.compression import write_packed
from backups.folder import BackupKind
from backups.holding import backups_holding
from backups.json_cursor import JsonCursor
from backups.reading import read_file
from backups.restoring import restore_backup
from backups.services import back_up, backup_status
from common.batches import batches
from common.db.sql import execute
from memories.models import Node, Revision
from tests.backups.support import export, json_in, lore, lore_file, restore
from tests.support.api import refused
from web.bodies import with_storable_escapes

MORE_VERSIONS = """
insert into memories_revision
    (domain, path, content, disclosure, glossary, priority, version, change_id, node_uuid, deleted)
select domain, path, %s::text || number, disclosure, glossary, priority, number, change_id, node_uuid, false
from memories_revision, generate_series(2, 200) number
"""
TEXTS = st.text(st.sampled_from(["\\", "u", "0", "d", "8", '"', "\0", "\ud83d", "\ude00", "😀", "退"]))
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXTS,
    lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner),
    max_leaves=8,
)


def packed(data):
    write_packed(file := BytesIO(), [data if isinstance(data, bytes) else json.dumps(data).encode()])
    return file.getvalue()


@given(VALUES, st.integers(4, 30), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_json_reads_the_same_wherever_its_chunks_end(value, size, encoding):
    text = json.dumps(value)
    cursor = JsonCursor(iter(batches(text.encode(encoding), size)), max_value_mb=None, when_blank=b"")
    assert cursor.value() == json.loads(with_storable_escapes(text))


def test_a_long_history_is_small_on_disk_and_never_whole_in_memory(api):
    text = random.Random(0).randbytes(50_000).hex()  # 20 MB in all
    api.create("notes://log")
    execute(MORE_VERSIONS, [text])
    Node.objects.update(version=200)
    tracemalloc.start()
    try:
        file = back_up(BackupKind.MANUAL)
        for query in ({"action": "export"}, {"action": "download", "filename": file.filename}):
            reply = api.send("GET", "/backup", **query)
            assert sum(map(len, reply.streaming_content)) == int(reply["Content-Length"]) > 199 * len(text)
        restore_backup(read_file(file.path))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (file.size < 2 * len(text), peak < 10e6) == (True, True), (file.size, peak)
    assert Revision.objects.get(version=200).content == f"{text}200"


def test_batches_and_chunks_of_any_size_and_keys_in_any_order_give_the_same_library(api, monkeypatch):
    for uri in ("a://x", "a://x/p", "a://x/q", "a://x/p/r", "personal://y", "personal://y/z"):
        node_uuid = api.create(uri)["node_uuid"]
    saved, file = export(api), back_up(BackupKind.MANUAL)
    monkeypatch.setattr(loading, "BATCH_ROWS", 2)
    monkeypatch.setattr(compression, "CHUNK_BYTES", 7)
    assert backups_holding([node_uuid]) == [file.filename]
    tables = {name: rows[::-1] for name, rows in saved["tables"].items()}
    body = {"data": {"tables": None} | saved | {"tables": tables}, "action": "restore"}
    api.ok("POST", "/backup", json.dumps(body).encode())
    assert (export(api)["tables"], api.children("a://x")) == (saved["tables"], ["a://x/p", "a://x/q"])


def test_plain_files_are_listed_restored_and_pruned_beside_compressed_ones(api):
    api.create("notes://a")
    api.configure({"backup.retention_count": 1})
    file = back_up(BackupKind.MANUAL).path
    (plain := file.with_suffix("")).write_text(json.dumps(json_in(file)))
    file.unlink()
    assert [each.filename for each in backup_status().files] == [plain.name]
    assert api.send("GET", "/backup", action="download", filename=plain.name).getvalue() == plain.read_bytes()
    assert api.ok("POST", "/backup", {"action": "restore-file", "filename": plain.name})["memories"] == 1
    assert (back_up(BackupKind.MANUAL).path.suffixes, plain.exists()) == ([".json", ".zst"], False)
    assert json.loads(back_up(BackupKind.BEFORE_UPGRADE).path.read_bytes())["version"] == 1


def test_a_compressed_file_goes_through_the_console_and_the_commands(api, owner, tmp_path):
    api.create("notes://a")
    file = back_up(BackupKind.MANUAL)
    data = owner.get(f"/backups/{file.filename}/download").getvalue()
    preview = owner.post("/backups", {"file": SimpleUploadedFile("renamed", data)}).context["preview"]
    assert (data, preview.memories) == (file.path.read_bytes(), 1)
    lore("backup", tmp_path / "copy.json.zst")
    assert (tmp_path / "copy.json.zst").read_bytes().startswith(compression.MAGIC)
    assert "Restored 1 memory and" in lore("restore", tmp_path / "copy.json.zst")


@pytest.mark.parametrize("damage", [lambda data: data[:-2], lambda data: data[:60], lambda data: data[:-4] + b"oops"])
def test_a_cut_or_altered_file_is_refused_with_the_cause(api, damage):
    file = back_up(BackupKind.MANUAL)
    file.path.write_bytes(damage(file.path.read_bytes()))
    node_uuid = api.create("notes://a")["node_uuid"]
    order = {"action": "restore-file", "filename": file.filename}
    assert "cut short or damaged" in refused(api.send("POST", "/backup", order), 400)
    assert "cut short or damaged" in api.send("GET", "/backup", action="download", filename=file.filename).text
    assert (api.exists("notes://a"), backups_holding([node_uuid])) == (True, [file.filename])


def test_an_upload_may_unpack_only_so_far(api, monkeypatch):
    def upload(data):
        return api.send("POST", "/backup", packed({"action": "restore", "data": data}))

    saved, padding = export(api), {"padding": ["x" * 1000] * 1500}
    assert upload(saved | padding).status_code == 200
    monkeypatch.setattr(reading, "MAX_ROW_MB", 1)
    assert "A record in this upload" in refused(upload(saved | {"padding": "x" * 1_500_000}), 400)
    monkeypatch.setattr(reading, "MAX_UPLOAD_MB", 1)
    assert "unpacks to more than 1 MB" in refused(upload(lore_file() | padding), 400)
    monkeypatch.setattr(reading, "MAX_UNPACKED_MB", 1)
    assert "unpacks to more than 1 MB" in refused(upload(saved | padding), 400)


def test_what_is_not_json_is_refused_without_being_quoted(api):
    for body in (b'{"data": "secret" 1}', b'{"data": "secret\xff"}', b"{} secret", b'{"format":' + b"[" * 5000):
        detail = refused(api.send("POST", "/backup", body), 400)
        assert "not complete JSON" in detail and "secret" not in detail
    saved = export(api)
    saved["tables"]["settings"] = [{"key": "a", "value": 1}, {"value": 2}]
    assert "`tables.settings.1`: `key`" in refused(restore(api, saved), 400)
