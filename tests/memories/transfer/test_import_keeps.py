"""An import drops no text, and doubles none."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.transfer.importing import import_source
from memories.transfer.notes import NoteReader
from memories.transfer.sources import read_file, read_path
from tests.client.hook.test_projects import git
from tests.memories.transfer.library import import_folder, library
from tests.memories.transfer.test_import import archive, places

RULES = "# Shop\nIntro.\n\n## Tests\nRun pytest.\n\n## Style\nUse ruff.\n"
LINES = [
    *(f"{key}: @" for key in ("title", "name", "description", "summary", "tags", "priority", "status", "lore_uri")),
    *("# @", "@", "  @", "- @", "  - @", "  @: @", "tags: [@, @] # @", "title: &@ @", "name: !@ @", "summary: *@"),
    *("description: |", "tags:", "---", "...", "", "{title: @, @: @}", "summary: @\u2028@: @", 'title: "@', '@"'),
    *("tags: " + "x" * 101 + " @", "description: " + "long " * 300 + "@", "lore_exact: @", "lore_examples: [@]"),
]


def text_of(uri):
    return library()[f"notes://vault/{uri}"][0]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(LINES), max_size=5), st.sampled_from(["", "@"]))
def test_every_word_at_the_top_of_a_file_is_in_the_memory(lines, body):
    numbers = iter(range(100))
    text = re.sub("@", lambda _: f"w{next(numbers)}z", "\n".join(["---", *lines, "---", body]))
    note = NoteReader("a.md", text, []).read("a")
    held = " ".join([note.content, note.disclosure, *note.glossary, *note.examples, str(note.uri)])
    assert set(re.findall(r"w\d+z", text)) <= set(re.findall(r"w\d+z", held))


def test_other_keys_stay_and_a_note_is_never_emptied(vault):
    bare = "---\n# The plan\ntitle: Ship it\n---"
    import_folder(vault({"a.md": "---\ntitle: Tauri\nstatus: superseded\n---\nNo.", "b.md": bare}))
    assert (text_of("a"), text_of("b")) == ("---\nstatus: superseded\n---\n\nNo.", bare)


def test_a_memory_that_lost_its_front_matter_is_not_added_again_and_can_get_it_back(vault):
    import_folder(vault({"CLAUDE.md": f"---\ntitle: T\n---\n{RULES}"}))
    folder = vault({"CLAUDE.md": f"---\ntitle: T\nstatus: old\n---\n{RULES}"})
    assert import_folder(folder, apply_edits=True).added == []
    assert text_of("claude") == "---\nstatus: old\n---\n\n# Shop\nIntro."


@pytest.mark.parametrize("first", ["", "CLAUDE.md", "AGENTS.md"])
def test_a_linked_file_comes_once_under_whichever_name_came_first(vault, first):
    folder = vault({"AGENTS.md": RULES, "docs/a.md": "Once."})
    (folder / "CLAUDE.md").symlink_to("AGENTS.md")
    (folder / "README.md").symlink_to("docs/a.md")
    for name in (first, "", "AGENTS.md", "CLAUDE.md"):
        import_folder(folder / name)
    texts = [content for content, *_ in library().values() if content]
    assert sorted(texts) == ["# Shop\nIntro.", "## Style\nUse ruff.", "## Tests\nRun pytest.", "Once."]


def test_a_link_that_arrives_as_a_copy_comes_once(db):
    report = import_source(read_file("v.zip", archive({"AGENTS.md": RULES, "CLAUDE.md": RULES})))
    assert places(report, "skipped") == ["CLAUDE.md"]


@pytest.mark.parametrize(
    ("before", "after", "added"),
    [
        (RULES, RULES + "\n# Mine\nNew.", ["# Mine\nNew."]),
        (RULES, "# Mine\nNew.\n\n" + RULES, ["# Mine\nNew."]),
        (RULES, "# Mine\n## Tests\nNew.\n\n" + RULES, ["# Mine", "## Tests\nNew."]),
        (RULES, RULES.replace("# Shop", "# Store"), []),
        (RULES + "\n# Mine\nOld.", RULES, []),
        ("# Shop\nIntro.", "# Shop\nIntro.\n\n# Mine\nNew.", ["# Mine\nNew."]),
    ],
)
def test_a_file_whose_headings_changed_adds_only_what_is_new(vault, before, after, added):
    import_folder(vault({"CLAUDE.md": before}))
    report = import_folder(folder := vault({"CLAUDE.md": after}))
    assert sorted(library()[str(uri)][0] for uri in report.added) == added
    assert import_folder(folder).added == []


def test_cursors_rules_are_read(vault):
    rule = "---\ndescription: For views\nglobs: **/*.py\nalwaysApply: false\n---\nKeep them thin."
    import_folder(vault({".cursor/rules/views.mdc": rule, ".cursor/plans/a.md": "a"}))
    kept = "---\nglobs: **/*.py\nalwaysApply: false\n---\n\nKeep them thin."
    assert library()["notes://vault/cursor/rules/views"][:2] == (kept, "For views")
    assert len(library()) == 4


def test_what_git_ignores_is_left_out_of_a_folder_and_an_archive(vault):
    files = dict.fromkeys(["a.md", "CLAUDE.local.md", "node_modules/x/a.md", "out/a.md", "docs/b.local.md"], "Text.")
    files |= {".gitignore": "\ufeff*.local.md\r\n!\r\n/out/\r\n", "docs/.gitignore": "!b.local.md", "docs/out/a.md": ""}
    for source in (read_path(vault(files)), read_file("a.zip", archive(files))):
        assert sorted(source.texts) == ["a.md", "docs/b.local.md", "docs/out/a.md"]
        assert {"CLAUDE.local.md", "node_modules", "out"} <= set(places(source, "skipped"))


def test_a_repositorys_rules_reach_a_subfolder_but_not_what_is_tracked_or_named(vault):
    names = ["docs/a.md", "docs/x.local.md", "docs/kept.local.md", "docs/mine.md", "out/a.md"]
    root = vault(dict.fromkeys(names, "Text.") | {".gitignore": "*.local.md\nout/"})
    git(root, "init")
    git(root, "add -f docs/kept.local.md")
    vault({".git/info/exclude": "mine.md"})
    assert sorted(read_path(root / "docs").texts) == ["a.md", "kept.local.md"]
    assert [list(read_path(root / name).texts) for name in ("out", "docs/x.local.md")] == [["a.md"], ["x.local.md"]]
