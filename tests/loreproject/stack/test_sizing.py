import pytest

from loreproject import tasks
from loreproject.stack.home import Home
from loreproject.stack.stores import MIN_BUFFERS_KB, buffers_kb


@pytest.mark.parametrize("noted", [None, "", "many", "100"])
def test_a_small_or_unknown_library_gets_the_least_buffers(tmp_path, noted):
    home = Home(tmp_path, tmp_path)
    if noted is not None:
        home.index_size_file.write_text(noted)
    assert buffers_kb(home) == MIN_BUFFERS_KB


def test_the_buffers_grow_with_the_library_but_not_past_the_machine(tmp_path):
    home, sizes = Home(tmp_path, tmp_path), []
    for index_kb in (240_000, 10**10, 10**12):
        home.index_size_file.write_text(str(index_kb))
        sizes.append(buffers_kb(home))
    assert MIN_BUFFERS_KB < sizes[0] < sizes[1] == sizes[2]


def test_the_worker_notes_the_size_for_the_next_start(api, settings):
    def noted():
        tasks.note_index_size()
        return int(settings.HOME.index_size_file.read_text())

    before = noted()
    api.create("notes://1", " ".join(f"kestrel{number}" for number in range(5000)))
    assert before < noted() < MIN_BUFFERS_KB
