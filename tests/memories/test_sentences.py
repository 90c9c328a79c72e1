import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.sentences import MAX_SOUGHT_BY_WORDS, missing_from, sentences_in

PIECES = ["Gates close", "at dusk", "备份", ".", "。", " ", "  ", "\t", "\r\n", "\x0b", "\u00a0"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@pytest.mark.parametrize("more", [0, MAX_SOUGHT_BY_WORDS + 1])
@settings(derandomize=True, deadline=None)
@given(texts=st.lists(TEXTS, max_size=6), going=TEXTS)
def test_a_sentence_is_missing_just_if_no_text_has_it(more, texts, going):
    sought = [*dict.fromkeys(sentences_in(going)), *(f"Note {number}." for number in range(more))]
    held = {sentence for text in texts for sentence in sentences_in(text)}
    assert missing_from(texts, sought) == [sentence for sentence in sought if sentence not in held]
