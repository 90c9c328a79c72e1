from memories.models import Node
from memories.transfer.destinations import Checkout
from memories.transfer.exporting import export_folder
from tests.memories.followed.library import ROLLBACK, SECTION, follow
from tests.memories.transfer.library import import_folder


def exported(api, tmp_path):
    follow(api, deploy={"rollback": ROLLBACK, "tags": "Tag each release."})
    api.update(SECTION, glossary=["revert"])
    api.create(f"{SECTION}/fridays", "Never on a Friday.")
    assert export_folder(tmp_path) == 3
    return tmp_path / "project/shop/repo/deploy/rollback.md"


def test_an_export_has_what_was_written_on_the_docs_but_not_their_text(api, tmp_path):
    assert "kubectl" not in exported(api, tmp_path).read_text()
    again = import_folder(tmp_path)
    assert (again.added, again.edits, again.remarks) == ([], [], [])
    api.node("DELETE", "project://shop")
    import_folder(tmp_path)
    assert (api.read(SECTION)["content"], api.read(SECTION)["glossary_keywords"]) == ("", ["revert"])
    assert api.exists(f"{SECTION}/fridays")


def test_an_import_takes_an_edit_of_the_glossary_but_not_of_the_text(api, tmp_path):
    file = exported(api, tmp_path)
    file.write_text(file.read_text().replace("revert", "undo"))
    import_folder(tmp_path, apply_edits=True)
    assert api.read(SECTION)["glossary_keywords"] == ["undo"]
    file.write_text(f"{file.read_text()}\nNew text.\n")
    assert "change the file" in import_folder(tmp_path, apply_edits=True).remarks[0].text
    assert api.read(SECTION)["content"] == ROLLBACK


def test_an_import_skips_the_files_that_are_followed(api, tmp_path):
    follow(api)
    (tmp_path / "deploy.md").write_text(ROLLBACK)
    (tmp_path / "untracked.md").write_text("My own notes.")
    report = import_folder(tmp_path, checkout=Checkout(["shop"], ()))
    assert [str(uri) for uri in report.added] == ["project://shop/untracked"]
    assert Node.objects.filter(content=ROLLBACK).count() == 1
