import pytest


@pytest.fixture
def notes(api):
    for number in range(30):
        api.create(f"notes://{number}", f"Kestrel <b>note</b> {number}")


def test_limits_are_clamped_and_zero_content_is_honoured(api, notes):
    assert [len(api.search("kestrel", limit=limit)) for limit in (None, -5, 500)] == [10, 1, 30]
    for asked, given in ((None, 5), (0, 0), (99, 20)):
        results = api.search("kestrel", limit=30, content_limit=asked)
        assert sum(result["content"] is not None for result in results) == given
        assert all(result["snippet"].startswith("Kestrel <b>note</b>") for result in results)


def test_an_empty_query_finds_nothing_and_get_takes_q(api, notes):
    assert api.search(" ") == []
    assert len(api.ok("GET", "/browse/search", q="kestrel", limit=2)["results"]) == 2


def test_the_snippet_is_from_around_the_match(api):
    api.create("notes://long", "Filler sentence. " * 200 + "The Marlowgate certificate expires in May.")
    assert "Marlowgate certificate expires" in api.search("marlowgate")[0]["snippet"]


def test_a_search_with_only_keywords_says_so(api, notes):
    assert "no model yet" in api.ok("POST", "/browse/search", {"query": "kestrel"})["meta"]["semantic_error"]
