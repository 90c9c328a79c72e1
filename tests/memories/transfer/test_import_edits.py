import pytest
from click.testing import CliRunner

from common.errors import Conflict
from loreproject.cli.commands import import_ as command
from memories.transfer.exporting import export_folder
from memories.transfer.importing import import_source
from memories.transfer.sources import read_file
from tests.memories.transfer.library import import_folder, library
from tests.memories.transfer.test_import import places


@pytest.fixture
def export(api, tmp_path):
    for title in ("a", "b", "build"):
        api.create(f"notes://{title}", "Old.")
    export_folder(tmp_path / "export")
    return tmp_path / "export"


def edit(file, old="Old.", new="Edited."):
    file.write_text(file.read_text().replace(old, new))


def contents():
    return [content for _, (content, *_) in sorted(library().items())]


def test_edits_are_shown_and_applied_only_when_asked(export, monkeypatch):
    def run(*options, answer=None):
        return CliRunner().invoke(command.import_, [str(export), *options], answer, catch_exceptions=False).output

    edit(export / "notes/a.md")
    assert all("content + Edited." in output for output in (run(), run("--dry-run", "--apply-edits")))
    assert contents() == ["Old."] * 3
    assert "Edits applied: 1." in run("--apply-edits")
    edit(export / "notes/a.md", "Edited.", "Again.")
    monkeypatch.setattr(command, "can_ask", lambda: True)
    run(answer="y\n")
    assert contents() == ["Again.", "Old.", "Old."]
    assert export_folder(export) == 3


@pytest.mark.parametrize("part", ["", "notes"])
def test_a_later_change_in_the_library_is_never_overwritten(api, export, part):
    edit(export / "notes/a.md")
    (export / "notes/b.md").write_bytes((export / "notes/b.md").read_bytes().replace(b"\n", b"\r\n"))
    for title in "ab":
        api.node("PUT", f"notes://{title}", {"content": "An agent's."})
    report = import_folder(export / part, apply_edits=True)
    assert (len(places(report, "differs")), contents()) == (2, ["An agent's.", "An agent's.", "Old."])


def test_a_lone_file_is_no_edit_if_it_is_an_earlier_version(api, export):
    api.node("PUT", "notes://a", {"content": "An agent's."})
    edit(export / "notes/b.md")
    reports = [import_source(read_file(name, (export / "notes" / name).open("rb"))) for name in ("a.md", "b.md")]
    assert [len(report.edits) for report in reports] == [0, 1]


def test_only_the_previewed_edits_are_applied(export):
    edit(export / "notes/a.md")
    seal = import_folder(export, dry_run=True).seal
    edit(export / "notes/b.md")
    with pytest.raises(Conflict, match="after the preview"):
        import_folder(export, apply_edits=True, seal=seal)
    assert contents() == ["Old."] * 3


def test_a_priority_is_taken_while_there_is_room(api, export):
    for number in range(4):
        api.create(f"other://n{number}", priority=0)
    for title in "ab":
        edit(export / f"notes/{title}.md", "priority: 2", "priority: 0")
    import_folder(export, apply_edits=True)
    assert [library()[f"notes://{title}"][3] for title in "ab"] == [0, 2]


def test_no_ignore_rule_applies_inside_an_export(export):
    (export.parent / ".gitignore").write_text("build*")
    assert import_folder(export.parent).unchanged == 3
