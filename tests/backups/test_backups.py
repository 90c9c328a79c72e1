import json
from datetime import timedelta

import pytest
from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from access.models import Scope
from access.tokens import save_token
from backups.folder import STAMP, BackupKind
from backups.format import ChangeRow, NodeRow, RevisionRow
from backups.services import back_up, back_up_if_due, backup_status
from memories.models import Change, Node, Revision
from settings_app.models import StoredSetting
from tests.backups.support import export, json_in, lore, take_snapshot
from tests.support.api import Api, refused


def age(file, **delta):
    name = file.filename.replace(f"{file.created_at:{STAMP}}", f"{timezone.now() - timedelta(**delta):{STAMP}}")
    return file.path.rename(file.path.with_name(name))


def test_a_backup_is_private_and_holds_history_but_no_secret(api):
    api.create("notes://a", "First.")
    api.update("notes://a", content="Second.")
    api.configure({"view_llm.api_key": "hush-hush", "backup.retention_count": 3})
    StoredSetting.objects.create(key="gone.password", value="hush-hush")
    name = api.ok("POST", "/backup")["backup"]["filename"]
    file = settings.HOME.backups / name
    assert (file.stat().st_mode & 0o777, "hush" in str(json_in(file))) == (0o600, False)
    assert json_in(file)["stats"] == {
        "repositories": 0,
        "people": 1,
        "nodes": 1,
        "changes": 2,
        "revisions": 2,
        "settings": 1,
        "checks": 0,
    }
    assert [each["filename"] for each in api.ok("GET", "/backup", action="list")["backups"]] == [name]
    assert api.ok("GET", "/backup", action="download", filename=name) == json_in(file)
    assert "no backup" in refused(api.send("GET", "/backup", action="download", filename="../token"), 404)
    assert api.ok("GET", "/backup")["last_backup"]


@pytest.mark.parametrize(
    ("model", "row", "derived"),
    [(Node, NodeRow, {"id", "parent_id"}), (Change, ChangeRow, set()), (Revision, RevisionRow, {"id"})],
)
def test_the_format_has_a_field_for_every_column(model, row, derived):
    columns = {field.column for field in model._meta.fields}
    assert {column.replace("person_id", "person") for column in columns - derived} == row.model_fields.keys()


def test_a_snapshot_does_not_need_the_present_schema(api):
    api.create("notes://a")
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("alter table memories_node drop column parent_id, add column bygone int")
        assert take_snapshot().tables.count("nodes") == 1
        transaction.set_rollback(True)


def test_only_an_admin_token_reaches_backups(api):
    save_token("agent", Scope.WRITE, "agent")
    for method in ("GET", "POST"):
        assert "admin" in refused(Api("agent").send(method, "/backup", action="export"), 403)


def test_one_is_due_when_the_last_is_a_day_old(api):
    assert back_up_if_due() is None  # nothing to save yet
    api.create("notes://a")
    age(back_up_if_due(), hours=25)
    age(back_up_if_due(), days=-30)
    age(back_up_if_due(), hours=23)
    assert back_up_if_due() is None


def test_retention_counts_each_kind_and_leaves_other_files(api, tmp_path):
    api.configure({"backup.directory": str(tmp_path), "backup.retention_count": 2})
    others = ["lore-backup-2020-01-01-00-00-00.json", "lore-backup-2020-01-01-00-00-00-000000-daily-0123abcd.json"]
    for name in others:
        (tmp_path / name).touch()
    daily = [back_up(BackupKind.DAILY).filename for _ in range(3)]
    manual = [back_up(BackupKind.MANUAL).filename for _ in range(4)]
    assert {file.name for file in tmp_path.iterdir()} == {*others, *daily[-2:], *manual[-2:]}


def test_a_failure_shows_until_a_backup_succeeds(api, owner, unusable):
    api.create("notes://a")
    api.configure({"backup.directory": unusable})
    assert back_up_if_due() is None
    assert "Not a directory" in api.ok("GET", "/health")["backup"]["error"]
    assert "Backups are failing" in owner.get("/memories").text
    assert "backup.directory" in refused(api.send("POST", "/backup"), 409)
    api.configure({"backup.directory": ""})
    assert (bool(back_up_if_due()), backup_status().error) == (True, None)


def test_a_file_in_the_place_of_the_folder_is_named_as_the_cause(api, tmp_path):
    (tmp_path / "file").touch()
    api.configure({"backup.directory": str(tmp_path / "file")})
    assert "Not a directory" in refused(api.send("POST", "/backup"), 409)


def test_a_failure_is_told_in_the_language_of_its_reader(api, owner, unusable):
    api.configure({"backup.directory": unusable})
    refused(api.send("POST", "/backup"), 409)
    page = owner.get("/memories", headers={"Accept-Language": "zh-hans"}).text
    assert ("Not a directory" in page, "Cannot write" in page) == (True, False)
    owner.post("/backups/new", headers={"Accept-Language": "zh-hans"})
    assert "Cannot write" in api.ok("GET", "/health")["backup"]["error"]


def test_the_command_writes_a_file_but_never_over_one(api, tmp_path):
    lore("backup", tmp_path / "copy.json")
    assert json.loads((tmp_path / "copy.json").read_text())["tables"] == export(api)["tables"]
    assert "exists" in lore("backup", tmp_path / "copy.json", status=1)
    assert lore("backup") == lore("backup", "--list")
