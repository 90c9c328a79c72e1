"""What edits, renames and deletions do to the library."""

import json
import os
import random

import pytest

from backups.restoring import restore_backup
from client.sync import api as client_api
from common.errors import ConnectionTestFailed
from memories.history import Author
from memories.index.indexer import BATCH_NODES, index_batch
from memories.index.models import Stale, ViewVector
from memories.index.spaces import serving_space
from memories.index.views import ViewKind, views_by_node
from memories.models import Change, FollowedRepository, Node, Revision
from memories.services import Edit, move_memory, update_memory
from memories.undo.services import undo
from memories.uris import Uri
from tests.backups.support import snapshot_json, take_snapshot
from tests.support.api import refused
from tests.support.people import add_teammate
from tests.support.worker import catch_up

pytestmark = pytest.mark.usefixtures("connected")

ROOT = "project://shop/repo"
DEPLOY = "## Deploy\n\nRun make release from a clean checkout, and watch the graphs for ten minutes.\n\n"
REFUNDS = "## Refunds\n\nA refund goes back to the card that paid, within five working days.\n\n"
GUIDE = f"# Guide\n\n{DEPLOY}{REFUNDS}"


def sections():
    return {str(node.uri).removeprefix(f"{ROOT}/"): node for node in Node.objects.filter(source_line__gt=0)}


def test_edits_and_deletions_arrive_and_only_changed_text_is_embedded(repo, api, endpoint):
    repo.commit({"docs/guide.md": GUIDE, "old/notes.md": "Nobody has read these notes in years."})
    assert "added: 3" in repo.sync()
    assert api.found("refund card")[0] == f"{ROOT}/docs/guide/refunds"
    catch_up()
    endpoint.requests.clear()
    repo.commit({"docs/guide.md": GUIDE.replace("ten minutes.", "an hour.\nThen rest."), "old/notes.md": None})
    assert "added: 0, changed: 1, removed: 1" in repo.sync()
    catch_up()
    assert all("an hour" in text for request in endpoint.requests for text in request.body["input"])
    assert {name: (node.source_line, node.version) for name, node in sections().items()} == {
        "docs/guide/deploy": (3, 2),
        "docs/guide/refunds": (8, 1),
    }
    assert api.children(ROOT) == [f"{ROOT}/docs"]
    assert "up to date" in repo.sync()
    assert list(Change.objects.order_by("pk").values_list("operation", flat=True)) == ["create", "sync"]
    assert Revision.objects.count() == 1


@pytest.mark.parametrize(
    ("files", "address"),
    [
        ({"guide.md": GUIDE.replace("Deploy", "Shipping")}, "guide/shipping"),
        ({"guide.md": GUIDE.replace("Deploy", "Shipping").replace("ten", "five")}, "guide/shipping"),
        (
            {"guide.md": f"# Manual\n\n## Deploy\n\nAsk the robot to do it all for you, please.\n{REFUNDS}"},
            "guide/deploy",
        ),
        ({"guide.md": None, "docs/manual.md": GUIDE.replace("Deploy", "Ship")}, "docs/manual/ship"),
        ({"guide.md": f"# Guide\n\n{REFUNDS}", "ops.md": DEPLOY}, "ops/deploy"),
        ({"guide.md": DEPLOY.replace("Deploy", "Refunds") + REFUNDS.replace("Refunds", "Deploy")}, "guide/refunds"),
    ],
)
def test_what_was_written_on_a_section_goes_with_it(repo, api, files, address):
    repo.commit({"guide.md": GUIDE})
    repo.sync()
    edit = Edit(glossary=["上线"], likely_prompts=["push it live"], examples=["go"])
    before = update_memory(Uri.parse(f"{ROOT}/guide/deploy"), edit, Author("test")).node
    api.create(f"{ROOT}/guide/deploy/fridays", "Never on a Friday.")
    repo.commit(files)
    repo.sync()
    after = sections()[address]
    assert after.uuid == before.uuid  # by which checks know it
    assert (after.glossary, after.likely_prompts, after.examples) == (["上线"], ["push it live"], ["go"])
    assert api.read(f"{ROOT}/{address}/fridays")["content"] == "Never on a Friday."
    undo(Change.objects.filter(operation__in=["update", "sync"]), Author("test"))
    assert (sections()[address].glossary, sections()[address].content) == ([], after.content)


def test_nothing_written_is_removed_with_a_section_and_it_is_there_when_that_returns(repo, api):
    repo.commit({"guide.md": GUIDE, "other.md": "Something else that is worth knowing."})
    repo.sync()
    api.create(f"{ROOT}/guide/deploy/fridays", "Never on a Friday.")
    api.update(f"{ROOT}/guide/refunds", glossary=["退款"])
    assert "removed: 3" in repo.sync("--remove")
    assert [node.content for node in Node.objects.exclude(content="")] == ["Never on a Friday."]
    assert not (Node.objects.followed().exists() or FollowedRepository.objects.exists() or api.exists(f"{ROOT}/other"))
    repo.sync()
    assert sections().keys() == {"guide/deploy", "guide/refunds", "other/start"}
    assert sections()["guide/refunds"].glossary == ["退款"]


def test_a_written_memory_keeps_its_address_and_removing_leaves_nothing_else(repo, api):
    repo.commit({"guide.md": GUIDE})
    repo.sync()
    repo.sync("--remove")
    assert not Node.objects.exists()
    api.create("project://shop")
    api.create(ROOT, "It is on GitHub.")
    repo.sync()
    assert api.read(ROOT)["content"] == "It is on GitHub."
    assert api.exists(f"{ROOT}_2/guide/deploy")


def test_any_file_name_gets_an_address(repo):
    names = [
        "文档/部署.md",
        "a b.md",
        "a-b.md",
        "A_B.md",
        "a b/-.md",
        "line\nbreak.md",
        os.fsdecode(b"caf\xe9.md"),
        ".md",
    ]
    repo.commit({name: f"## !!\n\nThe text of the file with the number {n}." for n, name in enumerate(names)})
    repo.sync()
    assert len(sections()) == len(names)
    assert "new" not in repo.sync("--dry-run").split()


def test_a_backup_holds_what_is_followed(repo):
    repo.commit({"guide.md": GUIDE})
    repo.sync()
    backup, tables = take_snapshot(), json.loads(snapshot_json())["tables"]
    repo.sync("--remove")
    restore_backup(backup)
    assert json.loads(snapshot_json())["tables"] == tables
    assert (backup.version, sections()["guide/deploy"].source_file) == (3, "guide.md")
    assert "up to date" in repo.sync()


def test_after_any_edits_and_cut_off_syncs_the_next_one_gives_the_files(repo, api, monkeypatch):
    chance, call, notes = random.Random(1), client_api.call, []
    bodies = [" ".join(f"word{chance.randrange(40)}" for _ in range(12)) for _ in range(12)]

    def flaky(server, method, *body, **query):
        if method == "POST" and chance.random() < 0.3:
            raise ConnectionTestFailed("Cut off.")
        return call(server, method, *body, **query)

    monkeypatch.setattr("client.sync.sending.BATCH_BYTES", 500)
    for number in range(12):
        repo.git("rm", "-r", "--ignore-unmatch", ".") if number else None
        names = chance.sample(["a.md", "A.md", "b.md", "a/b.md", "a/c/d.md"], 3)
        repo.commit(
            {
                name: "".join(f"## {chance.choice('xyz')}\n{body}\n" for body in chance.sample(bodies, 3))
                for name in names
            }
        )
        with monkeypatch.context() as patch:
            patch.setattr(client_api, "call", flaky)
            repo.sync(fails=None)
        if number % 2:
            repo.sync()
            read = {(each.file, each.line, each.content) for file in repo.read().files.values() for each in file}
            assert sorted((n.source_file, n.source_line, n.content) for n in sections().values()) == sorted(read)
            parent = chance.choice(list(Node.objects.followed().order_by("path")))
            notes.append(api.create(f"{parent.uri}/note{number}")["node_uuid"])
    assert Node.objects.filter(uuid__in=notes, content="A note.").count() == len(notes)
    assert all(node.parent.uri == node.uri.parent for node in Node.objects.exclude(parent=None))


def test_of_two_syncs_at_once_one_is_refused_and_the_server_masks_too(api):
    section = {"line": 1, "content": "Use ghp_" + "a1B2c3D4e5F6" * 3}
    body = {"repo_name": "shop", "remote": "example.com/shop", "commit": "a" * 40, "turn": 0}
    body |= {"committed_at": "2024-01-01T00:00Z", "files": [{"path": "a.md", "digest": "1", "sections": [section]}]}
    api.ok("POST", "/sync", body)
    assert sections()["a/start"].content == "Use [masked]"
    assert "Another sync" in refused(api.send("POST", "/sync", body), 409)
    assert "follows example.com/shop" in refused(api.send("POST", "/sync", body | {"turn": 1, "remote": "fork"}), 409)
    assert "follows example.com/shop" in refused(api.send("DELETE", "/sync", repo_name="shop", remote="fork"), 409)


def test_short_gists_are_embedded_first_and_then_give_way_to_all_views(repo, api, endpoint):
    repo.commit({"a.md": "".join(f"## Part {n}\n{'Some text. ' * 50}\n" for n in range(150))})
    repo.sync()
    api.create("core://note")
    for _ in range(2):
        assert index_batch(serving_space()) == BATCH_NODES
    assert set(ViewVector.objects.exclude(node__source_file="").values_list("kind", flat=True)) == {ViewKind.GIST}
    assert not Stale.objects.filter(node__path="note").exists()
    catch_up()
    wanted = {
        (key, view.kind, view.digest) for key, views in views_by_node(Node.objects.all()).items() for view in views
    }
    assert set(ViewVector.objects.values_list("node", "kind", "digest")) == wanted
    assert not Stale.objects.exists()


def test_a_teams_sync_stops_before_it_would_move_or_remove_a_rule(repo, api):
    repo.commit({"docs/guide.md": GUIDE})
    repo.sync()
    api.create(rule := f"{ROOT}/docs/guide/deploy/freeze", "Never on Friday.", priority=0)
    add_teammate("mate")
    repo.commit({"docs/guide.md": GUIDE.replace("five", "six")})
    assert "changed: 1" in repo.sync()

    repo.commit({"docs/guide.md": None, "docs/manual.md": GUIDE})
    assert "a rule for everyone" in repo.sync(fails=True)
    assert api.exists(rule)
    move_memory(Uri.parse(rule), Uri.parse("project://shop/freeze"), Author("owner"))
    repo.sync()
    assert set(sections()) == {"docs/manual/deploy", "docs/manual/refunds"}
