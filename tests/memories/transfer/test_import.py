from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from click.testing import CliRunner

from common.errors import Invalid
from loreproject.cli.commands.import_ import import_
from memories.models import Change, Node
from memories.transfer import importing, sources
from memories.transfer.importing import import_source
from memories.transfer.sources import read_file
from memories.uris import Uri
from tests.memories.transfer.library import import_folder, library

NOTE = "---\ndescription: When deploying\ntags: [ops, '#release']\naliases:\n  - ship\npriority: 3\n---\nOne.\nTwo.\n"


def places(report, kind):
    return [remark.place for remark in report.remarks if remark.kind == kind]


def archive(files):
    with ZipFile(buffer := BytesIO(), "w", ZIP_DEFLATED) as packed:
        for name, text in files.items():
            packed.writestr(name, text)
    return buffer


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("deploy.md", NOTE),
        ("deploy.md", NOTE.replace(": When ", ":\xa0When\xa0")),
        ("deploy.MD", "\ufeff" + NOTE.replace("\n", "\r\n")),
        ("Deploy.md", "\n\n" + NOTE.replace("tags", "\nTags").replace("---\n", "--- \n\n") + "\n\n"),
    ],
)
def test_a_note_reads_the_same_however_it_was_saved(vault, name, text):
    report = import_folder(vault({name: text}))
    assert library()["notes://vault/deploy"] == ("One.\nTwo.", "When deploying", ["ops", "release", "ship"], 3)
    assert report.remarks == []
    assert {change.session_id for change in Change.objects.all()} == {report.session_id}


def test_prose_between_two_rules_is_kept(vault):
    text = "---\nWarning: never deploy on Fridays\n---\nUse the script."
    report = import_folder(vault({"a.md": text}))
    assert (library()["notes://vault/a"][0], report.remarks) == (text, [])


def test_loose_front_matter_is_read_and_broken_front_matter_is_kept(vault):
    loose, broken = "---\ndescription: Deploys: how\nmetadata:\n  type: user\n---\nA", "---\ntags: [a\n---\nB"
    report = import_folder(vault({"a.md": loose, "b.md": broken}))
    assert library()["notes://vault/a"][:2] == ("---\nmetadata:\n  type: user\n---\n\nA", "Deploys: how")
    assert library()["notes://vault/b"][0] == broken
    assert sorted(places(report, "fitted")) == ["a.md:3", "b.md:1"]


@pytest.mark.parametrize(
    "text", ["Fixed in PR #42, for C#", "#1 rule", "[WIP] the plan", '"Done" means shipped', "{{title}}"]
)
def test_a_description_that_yaml_would_misread_is_kept_whole(vault, text):
    import_folder(vault({"a.md": f"---\ndescription: {text}\n\ntags: [a, b] # why\npriority: 3 #low\n---\nA"}))
    assert library()["notes://vault/a"] == ("---\ntags: [a, b] # why\npriority: 3 #low\n---\n\nA", text, ["a", "b"], 3)


@pytest.mark.parametrize("tags", ["#a #b", "a #b", "\n  - #a\n  - #b", "\n- a\n- #b", "a, b # a comment"])
def test_tags_with_hashes_are_not_comments(vault, tags):
    import_folder(vault({"a.md": f"---\ntags: {tags}\nsummary: |\n  see: #4\n  - #5\n---\nA"}))
    assert library()["notes://vault/a"][1:3] == ("see: #4 - #5", ["a", "b"])


def test_a_property_that_loses_to_another_is_reported(vault):
    report = import_folder(vault({"a.md": "---\ndescription: One\nsummary: Two\ntitle: T\nname: T\n---\nA"}))
    assert places(report, "fitted") == ["a.md:3"]


def test_any_names_get_distinct_titles_and_a_second_import_adds_nothing(vault):
    names = ["部署 流程", "部属 流程", "A b", "a-b", "🙂", "x" * 200, "运维", "运维/日志", "d/" * 40 + "deep"]
    folder = vault({f"{name}.md": name for name in names})
    import_folder(folder)
    before = library()
    assert {content for content, *_ in before.values()} == {"", *names}
    assert [terms for content, _, terms, _ in before.values() if content == "部署 流程"] == [["部署 流程"]]
    again = import_folder(folder)
    assert (again.added, places(again, "differs"), library()) == ([], [], before)
    assert len(import_folder(vault({"a_b.md": "a later rival"})).added) == 1
    assert before.items() < library().items()


def test_an_agents_file_is_split_by_heading(vault):
    folder = vault({"CLAUDE.md": "# Shop\n\n## Tests\n```\n## not one\n```\n## Tests\nMore\n## 部署\n用脚本"})
    import_folder(folder / "CLAUDE.md", Uri("project", "shop"))
    assert library()["project://shop/claude"][0] == "# Shop"
    assert library()["project://shop/claude/tests"][:2] == ("## Tests\n```\n## not one\n```", "Tests")
    assert len(library()) == 5


def test_a_memory_that_differs_is_left_alone(vault):
    import_folder(vault({"a.md": "old"}))
    assert places(import_folder(vault({"a.md": "new"})), "differs") == ["a.md"]
    assert library()["notes://vault/a"][0] == "old"


def test_credentials_are_masked_and_hashes_kept(vault):
    report = import_folder(vault({"a.md": f"---\ntags: a\n---\n\n{'a1' * 20}\nexport DB_PASSWORD=not-a-real-pw-4821"}))
    assert library()["notes://vault/a"][0] == f"{'a1' * 20}\nexport DB_PASSWORD=[masked]"
    assert places(report, "credential") == ["a.md:6"]


def test_what_does_not_fit_is_changed_and_reported(vault):
    files = {f"p{n}.md": "---\npriority: 0\n---\n" for n in range(6)}
    long = "a line of words\n" * 17_000 + "end"
    fields = f"---\npriority: high\ndescription: {'d ' * 600}\ntags: {'t' * 101}\n---\n"
    exported = f"---\nlore_uri: notes://vault/long\n---\n{long}"  # so it is not cut into sections
    report = import_folder(vault(files | {"long.md": exported, "fields.md": fields}))
    assert sorted(places(report, "fitted")) == ["fields.md:2", "fields.md:3", "fields.md:4", "long.md", "p5.md:2"]
    assert "".join(content for uri, (content, *_) in sorted(library().items()) if "/long" in uri) == long


def test_what_is_not_a_note_is_listed(vault, tmp_path):
    folder = vault({"a.md": "a", ".obsidian/x.md": "x", "b.png": b"\x89", "c.md": b"\0", "d.md": "部署".encode("gbk")})
    (tmp_path / "outside.md").write_text("outside")
    (folder / "link.md").symlink_to(tmp_path / "outside.md")
    report = import_folder(folder)
    assert places(report, "skipped") == [".obsidian", "b.png", "link.md"]
    assert places(report, "unreadable") == ["c.md", "d.md"]
    with pytest.raises(Invalid, match=r"d\.md.*not UTF-8"):
        import_folder(folder / "d.md")


def test_a_name_that_is_not_utf_8_is_reported():
    source = sources.Source("vault")
    source.add("\udcb2.md", BytesIO)
    assert (source.texts, places(source, "unreadable")) == ({}, ["\ufffd.md"])


def test_a_failure_midway_leaves_nothing(vault, monkeypatch):
    def interrupt(share):
        if library():
            raise InterruptedError

    monkeypatch.setattr(importing, "BATCH", 1)
    with pytest.raises(InterruptedError):
        import_source(sources.read_path(vault({"a.md": "a", "b.md": "b"})), on_progress=interrupt)
    assert library() == {}


def test_archives_are_bounded_and_checked(monkeypatch):
    assert list(read_file("a.zip", archive({"v/a.md": "a", "v/../b.md": "b"})).texts) == ["a.md"]
    with pytest.raises(Invalid, match="damaged"):
        read_file("a.zip", BytesIO(archive({"a.md": "a"}).getvalue()[:-9]))
    monkeypatch.setattr(sources, "MAX_TOTAL_MB", 1)
    with pytest.raises(Invalid, match="more than 1 MB"):
        read_file("a.zip", archive({"a.md": "a" * 2_000_000}))


def test_the_command_previews_and_then_imports(vault, monkeypatch):
    folder = str(vault({"My note.md": "a"}))
    assert "Would add 2 memories" in CliRunner().invoke(import_, [folder, "--dry-run"]).output
    assert library() == {}
    monkeypatch.setenv("LORE_PUBLIC_URL", "https://memory.example.com")
    assert " https://memory.example.com/activity?session=import:" in CliRunner().invoke(import_, [folder]).output


def test_progress_rises_with_each_batch_and_ends_at_one(vault, monkeypatch):
    monkeypatch.setattr(importing, "BATCH", 2)
    folder, steps = vault({f"{name}.md": name for name in "abcde"}), []
    import_folder(folder, on_progress=lambda share: steps.append((share, Node.objects.count())))
    shares, written = zip(*steps, strict=True)
    assert (shares[0], shares[-1], list(shares)) == (0, 1, sorted(set(shares)))
    assert written == (0, 0, 0, 0, 2, 4, 6)
