import pytest

from loreproject.cli.counts import counted, memories


@pytest.mark.parametrize(
    ("count", "regular", "irregular"),
    [(0, "0 files", "0 memories"), (1, "1 file", "1 memory"), (1001, "1,001 files", "1,001 memories")],
)
def test_only_one_is_singular(count, regular, irregular):
    assert (counted(count, "file"), memories(count)) == (regular, irregular)
