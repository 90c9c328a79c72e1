from hypothesis import given, settings
from hypothesis import strategies as st

from memories.index.packed import Frequencies, PackedTable
from memories.index.words import segmenter

FIELDS = st.text("ab 备", max_size=3)


@settings(max_examples=25)
@given(st.lists(st.tuples(FIELDS, FIELDS)), st.lists(st.text("ab 备\t\n\ud800", max_size=4)))
def test_a_packed_table_answers_as_a_dict_does(pairs, others):
    table, plain = PackedTable(f"{key}\t{value}\n".encode() for key, value in pairs), dict(pairs)
    for key in (*plain, *others):
        assert table.get(key) == plain.get(key)


def test_the_frequencies_are_those_that_jieba_would_load():
    expected, total = segmenter().gen_pfdict(segmenter().get_dict_file())
    frequencies = segmenter().FREQ
    assert frequencies.total == total
    assert all(frequencies[word] == count for word, count in expected.items())


def test_what_begins_no_word_has_no_frequency():
    frequencies = Frequencies(["备份 3 v\n".encode()])
    assert [frequencies.get(word) for word in ("备", "备份", "份", "备份了")] == [0, 3, None, None]
    assert "备" in frequencies and "份" not in frequencies
