import json
import subprocess

import pytest

from tests.client.hook.conftest import write


def git(folder, command):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *command.split()], cwd=folder, check=True, capture_output=True)


def names_in(agent, folder):
    folder.mkdir(parents=True, exist_ok=True)
    agent.prompt(cwd=str(folder))
    return agent.sent["project"]["dir_name"], agent.sent["project"]["repo_name"]


def test_subfolders_and_worktrees_belong_to_the_main_checkout(agent):
    git(agent.folder, "init")
    git(agent.folder, "remote add fork https://example.com/me/fork/")
    assert names_in(agent, agent.folder) == ("shop", "fork")
    git(agent.folder, "remote add origin git@example.com:storefront.git")
    git(agent.folder, "commit --allow-empty -m start")
    git(agent.folder, "worktree add ../hotfix")
    write(agent.folder / "api/package.json", {})
    assert names_in(agent, agent.folder / "api/tests") == ("shop", "storefront")
    assert names_in(agent, agent.home / "hotfix/api") == ("shop", "storefront")

    agent.server.requests.clear()
    write(agent.folder / ".lore.json", {"mode": "off"})
    assert agent.prompt(cwd=str(agent.home / "hotfix/api")) == ""
    assert not agent.server.requests


@pytest.mark.parametrize("marker", ["package.json", ".lore.json"])
def test_outside_git_the_nearest_marker_is_the_root(agent, marker):
    git(agent.home, "init")  # dotfiles
    assert names_in(agent, agent.folder / "api/tests") == ("tests", "")
    write(agent.folder / marker, {})
    assert names_in(agent, agent.folder / "api/tests") == ("shop", "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_names_the_project_on_both_events_however_it_is_saved(agent, encoding):
    text = '\r\n{"Project": "Project://Store/",\r\n\r\n"MODE": "Only"}\r\n'
    write(agent.folder / ".lore.json", text.encode(encoding))
    agent.start()
    agent.prompt()
    expected = {
        "dir_name": "shop",
        "repo_name": "",
        "uri": "project://store",
        "mode": "only",
        "superproject_names": [],
        "branch": "",
    }
    assert [request.body["project"] for request in agent.server.requests] == [expected, expected]


def test_off_sends_nothing_and_is_no_failure_even_in_a_nested_repository(agent):
    write(agent.folder / ".lore.json", {"mode": "off"})
    git(agent.folder, "init vendor")
    assert agent.start() == agent.prompt(cwd=str(agent.folder / "vendor")) == ""
    assert not agent.server.requests and not agent.trace_file.exists()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "not valid JSON"),
        (b'"off"', "one JSON object"),
        (b'{"mode": "of"}', "prefer, only, off"),
        (b'{"mode": null}', "prefer, only, off"),
        (b'{"mode": false}', "text in quotes"),
        (b'{"mdoe": "off"}', "unknown key 'mdoe'"),
        (b'{"mode": "off", "Mode": "prefer"}', "same key twice"),
        (b'{"project": "shop"}', "project://shop"),
    ],
)
def test_a_file_that_is_not_understood_sends_nothing_and_says_why(agent, content, reason):
    write(agent.folder / ".lore.json", content)
    notice = json.loads(agent.start())["systemMessage"]
    assert reason in notice and ".lore.json" in notice
    assert not agent.server.requests


def test_a_key_that_the_nearer_file_leaves_out_is_inherited(agent):
    git(agent.folder, "init")
    write(agent.home / ".lore.json", {"mode": "off"})
    write(agent.folder / ".lore.json", {"project": "project://acme"})
    assert agent.prompt() == ""
    assert not agent.server.requests

    write(agent.folder / "api/.lore.json", {"mode": "only"})
    agent.prompt(cwd=str(agent.folder / "api"))
    assert (agent.sent["project"]["uri"], agent.sent["project"]["mode"]) == ("project://acme", "only")

    write(agent.folder / "api/.lore.json", {"mode": "prefer", "project": ""})
    agent.prompt(cwd=str(agent.folder / "api"))
    assert (agent.sent["project"]["uri"], agent.sent["project"]["mode"]) == ("", "prefer")


def test_a_submodule_also_names_its_superproject_and_a_mere_clone_does_not(agent):
    git(agent.home, "init theme")
    git(agent.home / "theme", "commit --allow-empty -m start")
    git(agent.folder, "init")
    git(agent.folder, "-c protocol.file.allow=always submodule add ../theme vendor/skin")
    git(agent.folder, "remote add origin git@example.com:storefront.git")
    assert names_in(agent, agent.folder / "vendor/skin/css") == ("skin", "theme")
    assert agent.sent["project"]["superproject_names"] == ["storefront", "shop"]
    git(agent.folder, "clone ../theme other")
    assert names_in(agent, agent.folder / "other") == ("other", "theme")
    assert agent.sent["project"]["superproject_names"] == []
