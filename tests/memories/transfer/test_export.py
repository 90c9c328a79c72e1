from io import BytesIO

import pytest
from django.db import transaction
from hypothesis import example, given, settings
from hypothesis import strategies as st

from common.errors import Conflict
from memories.history import Author
from memories.services import Draft, create_memories, delete_memory
from memories.transfer.exporting import export_archive, export_folder
from memories.transfer.importing import import_source
from memories.transfer.sources import read_file
from memories.uris import Uri
from tests.memories.transfer.library import import_folder, library

AUTHOR = Author("test")
PIECES = ["---", "\n", "\r", " ", "# a\n", "\ufeff", "\x85", "\u2028", '"', "\\", "部署", ",", "null", "secret: abcdef"]
CHARACTERS = st.characters(codec="utf-8", exclude_characters="\0")
TEXT = st.lists(st.sampled_from(PIECES) | CHARACTERS, max_size=6).map("".join)
MEMORY = st.tuples(
    st.sampled_from(["core", "Core", "项目", "a.md"]),
    st.sampled_from(["claude", "agent", "1", "con", "x" * 300]),
    st.booleans(),
    st.tuples(TEXT, TEXT, st.lists(TEXT, max_size=3), st.sampled_from([0, 1, 2, 1_000_000])),
)


@settings(max_examples=30)
@given(memories=st.lists(MEMORY, max_size=5))
@example(memories=[("core", "claude", False, ("\n# a\r\nx\n# b\n ", " a\n", ["null", "a, b"], 0))])
def test_an_export_imports_back_to_the_same_library(db, tmp_path_factory, memories):
    drafts, folder = {}, tmp_path_factory.mktemp("export")
    for domain, title, is_child, fields in memories:
        parent = next(iter(drafts)) if is_child and drafts else Uri(domain, "")
        drafts[parent.child(title)] = Draft(parent, title, *fields)
    with transaction.atomic():
        create_memories(list(drafts.values()), AUTHOR)
        before, packed = library(), export_archive()
        export_folder(folder)
        transaction.set_rollback(True)
    assert len({str(path).casefold() for path in folder.rglob("*.md") if path.is_file()}) == len(before)
    with transaction.atomic():
        import_folder(folder)
        assert library() == before
        assert import_source(read_file("a.zip", BytesIO(packed))).unchanged == len(before)
        transaction.set_rollback(True)


def test_only_an_untouched_export_is_replaced(db, tmp_path):
    create_memories([Draft(Uri("a", ""), "kept"), Draft(Uri("b", ""), "gone")], AUTHOR)
    export_folder(tmp_path)
    delete_memory(Uri("b", "gone"), AUTHOR)
    assert export_folder(tmp_path) == 1
    assert not (tmp_path / "b").exists()
    (tmp_path / "a/kept.md").write_text("edited")
    with pytest.raises(Conflict, match=r"kept\.md"):
        export_folder(tmp_path)


def test_a_link_does_not_lead_the_export_out_of_its_folder(db, tmp_path):
    create_memories([Draft(Uri("a", ""), "note")], AUTHOR)
    for name in ("out", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "out/a").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(Conflict):
        export_folder(tmp_path / "out")
    assert list((tmp_path / "elsewhere").iterdir()) == []
