"""What the released commits stored opens whole on the present code. `make test-upgrade` runs this."""

import json
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.support.stack import LiveApi, Stack, eventually
from tests.upgrade.installation import Installation, run

pytestmark = pytest.mark.upgrade

FIRST_RELEASE, LAST_RELEASE = "6384340", "f8a0c09"
DEPLOY, PROMPT = "project://shop/deploy", "How do we deploy the shop to production?"
TEACH = """
from django.contrib.auth.models import User
from memories.history import Author
from memories.models import Node
from recall.checks.teaching import teach_and_check
User.objects.create_superuser("owner")
teach_and_check("ship it to the customers", "shop", Node.objects.get(path="shop/deploy").uuid, Author("owner"))
"""
ADD_ACCOUNTS = """
from django.contrib.auth.models import User
User.objects.create_superuser("owner")
User.objects.create_user("reviewer", is_staff=True)
"""


def shell(installation, stack, code):
    arguments = ("-P", "-m", "django", "shell", "--settings=loreproject.settings", "-c", code)
    run(installation.python, *arguments, env=stack.environment)


def fill(stack):
    api = stack.api
    stack.lore("demo")
    api.ok("PUT", "/browse/boot", {"nodes": {"core://agent": "Be brief.", "preferences://user": "用中文回答。"}})
    api.create("project://shop", "The shop.")
    api.create(
        "project://ship", "Deploy on Mondays.", disclosure="When deploying the shop", glossary=["deploy", "部署"]
    )
    api.move("project://ship", DEPLOY)
    api.update(
        DEPLOY, content="Deploy the shop to production with `make release`.\n\n---\nNever on Fridays.", priority=1
    )
    api.create("notes://gone", "Deleted, but in the history.")
    api.node("DELETE", "notes://gone")
    api.configure({"recall.display.max_display_items": 2})
    eventually(api.is_healthy)


def tables(stack):
    return stack.api.ok("GET", "/backup", action="export")["tables"]


def assert_holds(present, released):
    """Row for row. Later versions may have more tables and fields."""
    for name, rows in released.items():
        assert len(present[name]) == len(rows), name
        assert [{key: row[key] for key in old} for row, old in zip(present[name], rows, strict=True)] == rows, name


def hook(made, event):
    """The command as the release wrote it into the host's settings."""
    (group,) = json.loads((made.user / ".claude/settings.json").read_text())["hooks"][event]
    payload = json.dumps({"hook_event_name": event, "session_id": "s1", "cwd": str(made.user), "prompt": PROMPT})
    return run("sh", "-c", group["hooks"][0]["command"], input=payload, env={"HOME": str(made.user)})


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """By the releases, and then upgraded in place."""
    folder = tmp_path_factory.mktemp("releases")
    installation, user, backups = Installation(folder), folder / "user", {}
    user.mkdir()

    def back_up(stack, name):
        stack.lore("backup", folder / name)
        backups[name] = json.loads((folder / name).read_bytes())

    with ExitStack() as stacks, pytest.MonkeyPatch.context() as patch:
        for name in ("PYTHONPATH", "CLAUDE_CONFIG_DIR"):
            patch.delenv(name, raising=False)
        installation.install(FIRST_RELEASE)
        with Stack(installation.python) as first:
            fill(first.start())
            back_up(first, "first release")

        installation.install(LAST_RELEASE)
        stack = stacks.enter_context(Stack(installation.python)).start()
        fill(stack)
        back_up(stack, "version 1")
        shell(installation, stack, TEACH)
        back_up(stack, "version 2")
        stack.lore("export", folder / "export")
        run(installation.lore, "connect", "claude-code", env=stack.environment | {"HOME": str(user)})
        query_id = stack.api.recall(PROMPT)["event_log"]["query_id"]
        stack.stop()

        team = stacks.enter_context(Stack(installation.python)).start()
        shell(installation, team, ADD_ACCOUNTS)
        team.api.ok("PUT", "/browse/boot", {"nodes": {"preferences://user": "Old preferences."}})
        team.tokens = {name: team.lore("token", "create", name).strip() for name in ("laptop", "desktop")}
        team.stop()

        installation.install()
        stack.start()
        yield SimpleNamespace(
            installation=installation,
            stack=stack,
            team=team,
            folder=folder,
            user=user,
            backups=backups,
            query_id=query_id,
        )


@pytest.fixture(scope="module")
def new_home(made):
    with Stack(made.installation.python) as stack:
        yield stack.start()


def test_the_home_opens_whole(made):
    assert_holds(tables(made.stack), made.backups["version 2"]["tables"])
    assert made.stack.query("select username from auth_user where is_superuser") == [("owner",)]
    assert made.stack.api.ok("POST", "/browse/recall/usage", {"query_id": made.query_id})["updated_count"] >= 1
    eventually(made.stack.api.is_healthy)
    assert made.stack.api.shown("ship it to the customers", project="shop") == [DEPLOY]


def test_the_only_account_is_the_person_of_everything(made):
    assert made.stack.lore("people", "list").split() == ["owner", "joined", "owner"]
    assert made.stack.query("select distinct person_id, is_unclaimed from access_token") == [(1, False)]
    assert made.stack.api.ok("GET", "/tokens/self")["person"] == "owner"


def test_several_accounts_become_owners_and_their_tokens_work_before_and_after_the_handover(made):
    team = made.team.start()
    laptop, desktop = (LiveApi(team.url, token) for token in team.tokens.values())
    people = [line.split() for line in team.lore("people", "list").splitlines()]
    assert sorted(people) == [
        ["owner", "joined", "owner"],
        ["owner", "joined", "reviewer"],
        ["owner", "stand-in", "(server)"],
    ]
    assert team.lore("token", "list").count("(to hand over)") == 3
    assert laptop.read("preferences://user")["content"] == "Old preferences."
    team.lore("token", "hand", "laptop", "--to", "reviewer", "--copy")
    assert laptop.read("preferences://user")["content"] == "Old preferences."
    laptop.update("preferences://user", content="The reviewer's own.")
    assert desktop.read("preferences://user")["content"] == "Old preferences."
    team.stop()


def test_the_hook_that_the_release_connected_still_recalls(made):
    assert "用中文回答" in hook(made, "SessionStart")
    assert f"| {DEPLOY}" in hook(made, "UserPromptSubmit")


def test_the_export_imports_whole(made, new_home):
    new_home.lore("import", made.folder / "export")
    fields = ("domain", "path", "content", "disclosure", "glossary", "examples", "priority")
    released = [{name: node[name] for name in fields} for node in made.backups["version 2"]["tables"]["nodes"]]
    assert_holds(tables(new_home), {"nodes": released})


@pytest.mark.parametrize(("name", "version"), [("first release", 1), ("version 1", 1), ("version 2", 2)])
def test_a_backup_restores_whole(made, new_home, name, version):
    assert made.backups[name]["version"] == version
    new_home.lore("restore", made.folder / name)
    assert_holds(tables(new_home), made.backups[name]["tables"])


def test_the_way_back_is_the_release_in_a_new_home_with_the_backup_from_before(made, new_home):
    """Last, since it takes the present code away."""
    (file,) = made.stack.home.backups.glob("*before-upgrade*")
    for stack in (made.stack, new_home):
        stack.stop()
    made.installation.install(LAST_RELEASE)
    with Stack(made.installation.python) as old:
        old.start().lore("restore", file)
        assert tables(old) == made.backups["version 2"]["tables"]
