"""Homes on several machines, with one database and one folder of backups."""

import pytest

from backups.folder import BackupKind
from backups.services import back_up, back_up_if_due, backup_failure, backup_status
from loreproject.stack.home import Home


@pytest.fixture
def on(api, settings, tmp_path):
    def switch_to(machine):
        settings.HOME = Home(tmp_path / machine, settings.HOME.cache)
        settings.HOME.root.mkdir(exist_ok=True)
        settings.HOME.backup_mark_file.write_text("0123abcd")

    api.create("notes://a")
    return switch_to


def test_two_workers_take_one_daily_backup_and_a_web_server_sees_it(api, on, tmp_path):
    api.configure({"backup.directory": str(tmp_path / "shared")})
    on("worker")
    file = back_up_if_due()
    on("other worker")
    assert back_up_if_due() is None
    on("web")
    assert backup_status().last.path == file.path


def test_a_failure_shows_everywhere_until_a_backup_succeeds_anywhere(api, on, unusable):
    api.configure({"backup.directory": unusable})
    on("worker")
    back_up_if_due()
    on("web")
    assert "Not a directory" in api.ok("GET", "/health")["backup"]["error"]
    api.configure({"backup.directory": ""})
    back_up(BackupKind.MANUAL)
    on("worker")
    assert backup_failure() is None
