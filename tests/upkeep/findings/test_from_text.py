from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.demo import load_demo
from recall.evaluation.labelled import read_library
from tests.support.worker import catch_up
from tests.upkeep.findings.support import PORT_8080, PORT_9090, add_twins, listed, note, reports
from upkeep.findings.comparison import compare
from upkeep.findings.neighbours import NEAREST, Place, nearest

OWN_LIBRARIES = Path(__file__).parents[3] / "benchmarks/libraries/own"
TOPICS = {
    "Kafka": "Kafka consumers must commit their offsets only after the batch is stored, or messages are lost when a pod restarts in the middle of a batch.",  # noqa: E501
    "Lisbon": "The offsite in Lisbon is booked for the second week of May, and everyone arranges their own flights and claims them back afterwards.",  # noqa: E501
    "Figma": "Icons are exported from Figma as outlined strokes on a square canvas, since the designer wants them to look the same at each size.",  # noqa: E501
    "payroll": "The accountant closes payroll on the twentieth of each month, so overtime that is reported later is paid with the next salary.",  # noqa: E501
}


def test_a_tidy_library_has_no_findings(api, model):
    load_demo()
    catch_up()
    assert listed() == []


def test_contradicting_facts_are_paired_with_their_difference_and_both_stay(api):
    add_twins(api)
    (report,) = reports()
    assert listed() == [("duplicate", "p://new", "p://old")]
    assert "numbers differ" in report.reasons[1]
    assert [text.strip() for differs, text in report.comparison.one if differs] == ["9090"]
    assert (api.read("p://old")["content"], api.read("p://new")["content"]) == (PORT_8080, PORT_9090)


def test_meaning_finds_a_rewording_and_a_vague_disclosure_that_words_do_not(api, model):
    note(api, "p://a", "合同盖章先在钉钉提交用印申请，法务审批通过后到行政处盖章，每周三和周五办理。", "合同需要盖章时")
    note(api, "p://b", "用公章要走钉钉的用印流程，等法务批了再去找行政，只有周三、周五可以盖。", "申请用公章时")
    note(api, "p://c", TOPICS["Kafka"], "For future reference")
    assert listed() == []
    catch_up()
    assert listed() == [("duplicate", "p://b", "p://a"), ("disclosure", "p://c")]


def test_different_facts_and_the_same_note_in_two_projects_are_no_duplicates(api, model):
    note(api, "p://staging", "Staging uses port 8080.", "When connecting to staging")
    note(api, "p://production", "Production uses port 9090.", "When connecting to production")
    for project in ("shop", "blog"):
        api.create(f"project://{project}")
        note(api, f"project://{project}/kafka", TOPICS["Kafka"], "When consuming from Kafka")
    catch_up()
    assert listed() == []


def test_five_copies_are_all_named_without_every_pair(api):
    for number in range(5):
        note(api, f"p://copy_{number}", PORT_8080)
    assert len(listed()) <= 5
    assert len({uri for _, *uris in listed() for uri in uris}) == 5


def test_boot_memories_and_folders_are_left_alone_but_a_copy_of_a_boot_memory_is_not(api):
    note(api, "p://copy", PORT_8080)
    api.create("core://agent", PORT_8080, priority=0)
    api.create("p://folder", "Things about the office.")
    note(api, "p://folder/kafka", TOPICS["Kafka"])
    assert listed() == [("duplicate", "p://copy", "core://agent")]
    api.node("DELETE", "p://folder/kafka")
    assert ("disclosure", "p://folder") in listed()


@pytest.mark.parametrize("embedded", [False, True])
def test_merged_notes_are_broad_with_no_log(api, request, embedded):
    note(api, "p://notes", "\n\n".join(TOPICS.values()), "When consuming from Kafka", glossary=list(TOPICS))
    if embedded:
        request.getfixturevalue("model")
        catch_up()
    assert listed() == [("broad", "p://notes")]


def own_memories(library):
    return {memory.uri: memory for memory in read_library(OWN_LIBRARIES / library).memories}


@pytest.mark.parametrize("disclosure", ["When coding, testing, deploying or debugging", "When consuming from Kafka"])
@pytest.mark.parametrize("long", [False, True])
def test_unrelated_paragraphs_are_broad_with_no_glossary(api, model, disclosure, long):
    contents = [memory.content for memory in own_memories("studio").values() if memory.content.isascii()]
    if long:
        paragraphs = [content.split("\n\n")[1] for content in contents if content.count("\n\n") > 2]
    else:
        paragraphs = [content for content in contents if 100 < len(content) < 400][::3][:10]
    note(api, "p://notes", "\n\n".join(paragraphs), disclosure)
    catch_up()
    assert ("broad", "p://notes") in listed()


def test_a_long_note_on_one_subject_is_not_broad(api, model):
    memories = own_memories("firmware") | own_memories("studio")
    for number, uri in enumerate(["project://frost/release", "project://mothlight/steam/store_page"]):
        note(api, f"p://{number}", memories[uri].content, memories[uri].disclosure, glossary=memories[uri].glossary)
    catch_up()
    assert listed() == []


def test_a_glossary_of_everyday_words_is_broad(api):
    note(api, "p://tips", "Be careful.", glossary=["code", "test", "error", "fix", "file", "function", "nginx"])
    (report,) = reports()
    assert report.finding.kind == "broad"
    assert "error" in report.terms_to_remove
    assert "nginx" not in report.terms_to_remove


@pytest.mark.parametrize("disclosure", ["", " ", "When working on any task", "需要的时候"])
def test_a_missing_or_generic_disclosure_is_named(api, disclosure):
    note(api, "p://a", PORT_8080, disclosure)
    assert listed() == [("disclosure", "p://a")]


@settings(max_examples=10)
@given(st.integers(0, 2**32), st.integers(2, 900))
def test_the_search_in_blocks_finds_what_one_large_product_does(seed, size):
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(size, 8))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    projects = rng.integers(0, 3, size)
    found = nearest(
        range(size),
        {n: Place(project, 0) for n, project in enumerate(projects)},
        lambda ids: (list(ids), vectors[list(ids)]),
        8,
        0.7,
    )
    for one in range(0, size, 17):
        cosines = vectors @ vectors[one]
        allowed = [two for two in np.argsort(-cosines) if two != one and {projects[one], projects[two]} != {1, 2}]
        assert [two for _, two in found[one]] == [two for two in allowed if cosines[two] > 0.7][:NEAREST]


@given(st.text("ab 端口\n.", max_size=40), st.text("ab 端口\n.", max_size=40))
def test_a_comparison_shows_all_of_both_texts(one, two):
    comparison = compare(one, two)
    assert ["".join(text for _, text in runs) for runs in (comparison.one, comparison.two)] == [one, two]


def test_a_memory_without_likely_prompts_is_listed_until_it_has_some(api):
    note(api, "p://bare", "The proxy listens on port 8080.", likely_prompts=[])
    assert listed() == [("likely_prompts", "p://bare")]
    api.update("p://bare", likely_prompts=["which port do I open"])
    assert listed() == []
