import pytest

from common.errors import Invalid
from recall.evaluation.labelled import Case, libraries_under, read_library
from recall.evaluation.measures import Figures, Outcome, figures, right_by_band

CLEAN = '{"query": "部署", "relevant": ["p://a"], "kind": "answer"}\n{"query": "ok", "relevant": [], "kind": "far"}\n'


def read(folder, data, name="queries.jsonl"):
    folder.mkdir(exist_ok=True)
    (folder / name).write_bytes(data)
    return read_library(folder).cases


def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path):
    saved = "\ufeff\r\n" + CLEAN.replace("\n", " \r\n\r\n").replace('"query"', '"Query"').replace("far", "FAR")
    assert read(tmp_path / "a", saved.encode(), "Queries.JSONL") == read(tmp_path / "b", CLEAN.encode())


def test_libraries_are_found_at_any_depth(tmp_path):
    (tmp_path / "a").mkdir()
    read(tmp_path / "b", CLEAN.encode(), "Queries.JSONL")
    read(tmp_path / "a" / "deep", CLEAN.encode())
    assert [library.name for library in libraries_under(tmp_path)] == [f"{tmp_path}/a/deep", f"{tmp_path}/b"]
    assert libraries_under(tmp_path / "b") == [read_library(tmp_path / "b")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.encode() + b"{oops", "line 3 is not JSON"),
        (b'{"query": "a"}', "line 1: `relevant`"),
        (b"[]", "line 1"),
        (b"\n", "empty"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, data, cause):
    with pytest.raises(Invalid, match=cause):
        read(tmp_path, data)


def test_the_figures_match_a_case_worked_by_hand():
    answerable = Case(query="q", relevant=["p://a"])
    outcomes = [
        Outcome(answerable, ["p://a", "p://b"], [("p://a", 0.95), ("p://b", 0.65)]),
        Outcome(answerable, [], [("p://a", 0.55)]),
        Outcome(Case(query="q", relevant=[]), ["p://b"], [("p://b", 0.61)]),
        Outcome(Case(query="q", relevant=[], kind="far"), [], []),
    ]
    assert figures(outcomes) == Figures(
        f1=pytest.approx(0.4), hit=0.5, precision=pytest.approx(1 / 3), far=1, near=0, top3=1
    )
    assert right_by_band(outcomes)["0.60-0.70"] == (2, 0)
