import json
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from analytics.models import LoggedRecall
from loreproject.cli.commands import migrate as migrate_command
from loreproject.cli.commands import restore as restore_command
from settings_app.services import current_settings
from tests.backups.support import export, lore, lore_file, restore

LINES, DAYS = "recall.display.max_display_items", "recall.log.keep_prompts_days"
CAUTIOUS = {
    "backup.retention_count": 30,
    "recall.log.store_prompts": False,
    "dream.enabled": False,
    "dream.max_calls_per_run": 2,
    DAYS: 5,
}


def backup_with(api, settings):
    saved = export(api) | {"stats": {}}
    saved["tables"]["settings"] = [{"key": key, "value": value} for key, value in settings.items()]
    return saved


@pytest.fixture
def saved(api, tmp_path):
    """A backup, after which a memory and a setting were added."""
    (file := tmp_path / "backup.json").write_text(json.dumps(export(api)))
    api.create("notes://later")
    api.configure({LINES: 9})
    return file


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (CAUTIOUS, {}),
        ({}, {"backup.enabled": False, "backup.retention_count": 1, DAYS: 90}),
        ({DAYS: 90}, {}),
        ({LINES: 9}, {LINES: "many"}),
    ],
)
def test_privacy_is_not_loosened_nor_retention_shortened(api, ours, theirs):
    backup = backup_with(api, theirs)
    if ours:
        api.configure(ours)
    reply = restore(api, backup).json()
    assert (current_settings().stored, reply["settings"]) == (ours, [])
    assert all(f"`{key}`" in " ".join(reply["notes"]) for key in ours | theirs)


def test_a_new_home_takes_the_backups_caution(api):
    changed = restore(api, backup_with(api, CAUTIOUS)).json()["settings"]
    assert current_settings().stored == {change["key"]: change["after"] for change in changed} == CAUTIOUS


def test_fewer_days_are_not_taken_if_they_would_erase_a_prompt(api):
    api.shown("how do we deploy")
    LoggedRecall.objects.update(created_at=timezone.now() - timedelta(days=10))
    restore(api, backup_with(api, {DAYS: 5}))
    assert (current_settings().stored, LoggedRecall.objects.get().prompt) == ({}, "how do we deploy")


def test_the_api_previews_and_writes_nothing(api, saved):
    order = {"action": "restore", "data": json.loads(saved.read_text()), "dry_run": True}
    assert api.ok("POST", "/backup", order)["settings"] == [{"key": LINES, "before": 9, "after": 3}]
    assert (api.exists("notes://later"), api.ok("GET", "/backup")["local_count"]) == (True, 0)


def test_the_command_lists_first_and_asks_only_at_a_terminal(api, saved, monkeypatch):
    change = f"`{LINES}` changes from `9` to `3`"
    assert change in lore("restore", saved, "--dry-run")
    with monkeypatch.context() as terminal:
        terminal.setattr(restore_command, "can_ask", lambda: True)
        assert "[y/N]" in lore("restore", saved, status=1)
    assert api.exists("notes://later")
    assert change in lore("restore", saved).partition("Restored")[0]
    assert (api.exists("notes://later"), current_settings().stored) == (False, {})


def test_a_move_from_lore_lists_its_settings_first(api, tmp_path, monkeypatch):
    (file := tmp_path / "lore.json").write_text(json.dumps(lore_file()))
    for command in (["migrate", "--from"], ["restore"]):
        assert 'preamble` changes from `""` to `Open it first.`' in lore(*command, file, "--dry-run")
    monkeypatch.setattr(migrate_command, "can_ask", lambda: True)
    lore("migrate", "--from", file, status=1)
    assert (api.exists("core://agent"), current_settings().stored) == (False, {})
    api.configure(CAUTIOUS)
    lore("migrate", "--from", file, "--replace", "--yes")
    assert CAUTIOUS.items() < current_settings().stored.items()


@pytest.mark.parametrize("is_uploaded", [True, False])
def test_the_console_restores_only_what_it_previewed(api, owner, saved, is_uploaded):
    def send(**fields):
        if is_uploaded:
            return owner.post("/backups", {"file": SimpleUploadedFile("b.json", saved.read_bytes()), **fields})
        return (owner.post if fields else owner.get)(f"/backups/{name}/restore", fields)

    api.configure({LINES: 4})
    name = api.ok("POST", "/backup", {})["backup"]["filename"]
    api.configure({LINES: 9})
    preview = send()
    assert f"<code>{LINES}</code> changes from <code>9</code>" in preview.text
    api.configure({"recall.safety.timeout_ms": 900})
    again = send(seal=preview.context["preview"].seal)
    assert "nothing was restored" in again.text
    assert current_settings().stored[LINES] == 9
    assert send(seal=again.context["preview"].seal).status_code == 302
    assert current_settings().stored == ({} if is_uploaded else {LINES: 4})
