import pytest
from django.db import DataError, connection
from hypothesis import given
from hypothesis import strategies as st

from common.db.sql import as_array, fetch

AWKWARD = st.lists(st.sampled_from(['"', "\\", ",", "{", "}", " ", "NULL", "\n", "好", "a"]), max_size=5).map("".join)


def test_any_texts_arrive_as_they_are(transactional_db):
    @given(st.lists(AWKWARD, max_size=4))
    def check(texts):
        assert fetch("select %s::text[]", [as_array(texts)]) == [(texts,)]

    check()


def test_numbers_lose_no_digit(transactional_db):
    numbers = [0.1 + 0.2, 1e-300, 1000.0]
    assert fetch("select %s::float8[]", [as_array(numbers)]) == [(numbers,)]


def test_a_nul_is_refused_and_never_splits_a_text(transactional_db):
    with pytest.raises(DataError):
        fetch("select %s::text[]", [as_array(["a\0b", "c"])])


def test_a_query_runs_again_after_an_error_with_other_types_and_on_a_new_connection(transactional_db):
    with pytest.raises(DataError):
        fetch("select 6 / %s", [0])
    assert [fetch("select 6 / %s", [divisor]) for divisor in (3, 1.5)] == [[(2,)], [(4.0,)]]
    connection.close()
    assert fetch("select 6 / %s", [2]) == [(3,)]
