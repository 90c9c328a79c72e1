from memories.history import Author
from memories.models import Change, Node
from memories.transfer.destinations import Checkout
from memories.undo.services import undo
from memories.uris import Uri
from tests.memories.transfer.library import import_folder

DEPLOY = "# Deploy\n\nTag the release, and wait for the pipeline to turn green.\n\nThen tell the channel."
TESTING = "# Testing\n\nRun the whole suite before each push to the main branch."


def written():
    return {str(node.uri) for node in Node.objects.written()}


def test_a_first_sync_offers_to_replace_an_import_and_spares_all_that_is_not_a_copy(api, repo, connected):
    repo.commit({"docs/deploy.md": DEPLOY, "testing.md": TESTING})
    repo.write({"private.md": "# Private\n\nMy own notes, which were never committed."})
    import_folder(repo.root, checkout=Checkout(["shop"], ()))
    import_folder(repo.root / "docs")
    import_folder(repo.root / "docs", Uri("project", "fork"))
    api.update("project://shop/testing", append="Use four processes.")
    api.create("project://shop/by_hand", DEPLOY)
    repo.write({"private.md": None})
    repo.commit({"docs/deploy.md": DEPLOY.replace("the channel", "nobody")})
    before = written()

    assert "4 unedited copies" in repo.sync()
    assert written() == before
    assert "copies" not in repo.sync()
    assert "deleted: 4" in repo.sync("--replace-import")
    assert before - written() == {
        "project://shop/docs",
        "project://shop/docs/deploy",
        "notes://docs",
        "notes://docs/deploy",
    }
    undo(Change.objects.filter(pk=Change.objects.latest("pk").pk), Author("owner"))
    assert written() == before
