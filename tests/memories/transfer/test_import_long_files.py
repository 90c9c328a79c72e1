import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from client.sync.documents import parse, sections_of
from common.sections import LARGEST_SECTION
from memories.models import Node
from memories.transfer.exporting import export_folder
from memories.transfer.report import RemarkKind
from tests.memories.transfer.library import import_folder, library


def prose(word, times=60):
    return " ".join([f"All about {word}."] * times)


GUIDE = "\n\n".join(
    [
        f"# Guide\n\n{prose('it')}",
        f"## Deploy\n\n{prose('deploys')}",
        f"### Undo\n\n{prose('undos')}",
        f"## Test\n\n{prose('tests')}",
    ]
)


@pytest.mark.parametrize("file", ["guide.md", "AGENTS.md"])
def test_a_long_file_is_cut_as_a_sync_cuts_it(vault, file):
    import_folder(vault({file: GUIDE, "short.md": "## One\n\nFirst.\n\n## Two\n\nSecond."}))
    opening, *sections = sections_of(file, parse(GUIDE))
    node = Node.objects.get(path=f"vault/{file[:-3].lower()}")
    assert node.content == opening.content
    assert set(node.children.values_list("disclosure", "content")) == {(s.disclosure, s.content) for s in sections}
    assert not Node.objects.filter(parent__path="vault/short").exists()


@pytest.mark.parametrize("file", ["guide.md", "AGENTS.md"])
def test_what_an_earlier_version_imported_is_not_added_again(vault, monkeypatch, file):
    folder = vault({file: GUIDE})
    with monkeypatch.context() as earlier:
        earlier.setattr("memories.transfer.layout._is_long", lambda note: False)
        import_folder(folder)
    report = import_folder(folder)
    assert (report.added, report.remarks) == ([], [])


def test_an_edited_file_adds_only_its_new_section_even_if_it_has_become_short(vault):
    import_folder(vault({"guide.md": GUIDE}))
    shorter = f"{GUIDE.partition('### Undo')[0]}## Logs\n\n{prose('logs', 5)}"
    assert len(shorter) < LARGEST_SECTION
    assert [str(uri) for uri in import_folder(vault({"guide.md": shorter})).added] == ["notes://vault/guide/logs"]


def test_the_front_matter_of_a_file_with_no_opening_still_leads_to_its_text(vault):
    head = "---\ndescription: When shipping\ntags: [ops]\n---\n"
    import_folder(vault({"guide.md": f"{head}## One\n\n{prose('one', 99)}\n\n## Two\n\n{prose('two', 99)}"}))
    assert library()["notes://vault/guide/one"][1:3] == ("guide > One: When shipping", ["ops"])


def test_an_export_is_never_cut(api, tmp_path):
    api.create("core://guide", GUIDE)
    export_folder(tmp_path / "export")
    api.node("DELETE", "core://guide")
    import_folder(tmp_path / "export")
    assert list(Node.objects.values_list("content", flat=True)) == [GUIDE]


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from("AB"), st.integers(1, 200)), min_size=1, max_size=6))
def test_no_line_of_text_is_lost_and_a_second_import_finds_nothing_new(vault, parts):
    texts = [prose(f"part {number}", size) for number, (_, _, size) in enumerate(parts)]
    headings = [f"{'#' * level} {name}\n\n" if level else "" for level, name, _ in parts]
    name = f"file_{Node.objects.count()}.md"
    file = vault({name: "\n\n".join(map(str.__add__, headings, texts))}) / name
    stored = "\n".join(Node.objects.at(import_folder(file).added).values_list("content", flat=True))
    assert all(text in stored for text in texts)
    again = import_folder(file)
    assert not again.added
    assert RemarkKind.DIFFERS not in [remark.kind for remark in again.remarks]
