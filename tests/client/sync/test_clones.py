"""Which clone may sync, and which commit of it."""

import json
import subprocess
import time

import pytest

from client.connect.hooks import hook_command
from client.hook.refresh import synced_clones
from memories.models import FollowedRepository, Node
from tests.client.hook.conftest import LORE

pytestmark = pytest.mark.usefixtures("connected")


def stored():
    return [node.content for node in Node.objects.exclude(content="")]


def test_it_follows_the_default_branch_and_never_moves_back(repo):
    repo.commit({"a.md": "First."})
    stale, shallow = repo.clone("stale"), repo.clone("shallow", "--depth", "1")
    repo.commit({"a.md": "Second."})
    fresh = repo.clone("fresh")
    fresh.git("switch", "--create", "feature")
    fresh.commit({"a.md": "On a branch."})
    fresh.sync()
    for behind in (stale, shallow):
        assert "git fetch" in behind.sync()
    assert stored() == ["Second."]
    repo.commit({"a.md": "Third."})
    repo.clone("later", "--depth", "1").sync()
    assert stored() == ["Third."]
    stale.sync("--force")
    assert stored() == ["First."]


def test_a_forced_push_arrives_and_a_clone_from_before_it_does_not_undo_that(repo):
    repo.commit({"a.md": "First."})
    mine = repo.clone("mine")
    repo.commit({"a.md": "A mistake."})
    mine.git("fetch")
    stale = repo.clone("stale")
    mine.sync()
    repo.git("reset", "--hard", "HEAD~")
    mine.git("fetch")
    mine.sync()
    stale.sync()
    assert stored() == ["First."]
    repo.write({"a.md": "Rewritten."})
    repo.git("commit", "--all", "--amend", "--no-edit")
    repo.clone("new").sync()
    mine.sync()
    assert stored() == ["Rewritten."]


def test_a_fork_or_a_namesake_cannot_overwrite_it_but_a_move_is_possible(repo):
    repo.commit({"a.md": "Ours."})
    repo.sync()
    repo.git("remote", "add", "origin", "https://ana:hunter2@example.com/acme/shop.git")
    repo.sync()
    assert FollowedRepository.objects.get().remote == "example.com/acme/shop"
    repo.git("remote", "set-url", "origin", "git@example.com:other/shop.git")
    repo.commit({"a.md": "Theirs."})
    for options in ((), ("--force",), ("--remove",)):
        assert "follows example.com/acme/shop" in repo.sync(*options, fails=True)
    assert stored() == ["Ours."]
    repo.sync("--moved-from", "https://example.com/acme/shop")
    assert stored() == ["Theirs."]


def test_a_dry_run_and_mode_off_send_nothing(repo):
    assert "no commit yet" in repo.sync(fails=True)
    repo.commit({"a.md": "Ours.", "CHANGELOG.md": "News."})
    assert repo.sync("--dry-run").splitlines()[:2] == ["left out  CHANGELOG.md (changelog)", "new       a.md"]
    repo.write({".lore.json": '{"mode": "off"}'})
    assert "nothing was sent" in repo.sync(fails=True)
    assert not (Node.objects.exists() or synced_clones())


def test_another_machine_gets_nothing_until_the_user_agrees(repo, monkeypatch):
    monkeypatch.setattr("client.sync.api.is_on_this_machine", lambda server: False)
    repo.commit({"a.md": "Ours."})
    assert "will be able to read them" in repo.sync(fails=True)
    assert not (Node.objects.exists() or synced_clones())
    repo.sync("--yes")
    repo.commit({"a.md": "Changed."})
    assert "will be able to read them" not in repo.sync()
    assert stored() == ["Changed."]


def test_a_sessions_start_refreshes_it_in_the_background(repo):
    repo.commit({"a.md": "First.", "loreproject/__init__.py": "raise SystemExit"})
    repo.sync()
    repo.commit({"a.md": "Second."})
    event = {"hook_event_name": "SessionStart", "session_id": "s1", "cwd": str(repo.root)}
    subprocess.run(hook_command("claude-code"), shell=True, input=json.dumps(event).encode(), cwd=repo.root, check=True)
    deadline = time.monotonic() + 60
    while stored() != ["Second."] and time.monotonic() < deadline:
        time.sleep(0.1)
    assert stored() == ["Second."]


def test_a_refresh_does_not_bring_back_what_the_owner_deleted(repo, api):
    repo.commit({"a.md": "First."})
    repo.sync()
    api.node("DELETE", "project://shop")
    repo.commit({"a.md": "Second."})
    subprocess.run([LORE, "sync", "--refresh", repo.root], check=True)
    assert not Node.objects.exists()
    repo.sync()
    assert stored() == ["Second."]
