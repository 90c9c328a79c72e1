import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from common.errors import Invalid
from memories.models import Change
from memories.policy import MAX_EXAMPLE_CHARS, MAX_EXAMPLES
from memories.services import Edit, update_memory
from memories.undo.services import restore_version, undo
from recall.pipeline.examples import REPEAT, Likeness, example_part
from tests.recall.checks.support import MISSED, OWNER, node, taught
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds
from tests.support.worker import catch_up

SHARES = st.floats(0, 1)


def test_a_taught_prompt_and_its_rewording_recall_the_memory_and_a_sound_alike_does_not(api, library):
    assert REFUNDS not in api.shown(MISSED)
    assert taught(MISSED) == [MISSED]
    assert api.shown(MISSED) == [REFUNDS]  # before it is embedded
    catch_up()
    assert api.shown(MISSED) == api.shown(f"hey, {MISSED}?") == [REFUNDS]
    assert api.recall(MISSED)["items"][0]["matched_on"][-1] == "examples"
    for alike in ("an angry neighbour wants her ladder returned, whose garage do I need", "whose signature is this"):
        assert REFUNDS not in api.shown(alike)

    update_memory(node().uuid, Edit(examples_remove=[MISSED]), OWNER)
    assert REFUNDS not in api.shown(MISSED)


def test_an_example_changes_no_score_and_adds_no_query_for_other_prompts(api, library):
    def measured():
        queries = []
        with connection.execute_wrapper(lambda execute, sql, *rest: queries.append(sql) or execute(sql, *rest)):
            scores = api.scores(REFUNDS_PROMPT)
        return scores, len(queries)

    measured()
    before = measured()
    taught(MISSED)
    catch_up()
    measured()  # a process reads some things again after any write
    assert measured() == before


def test_of_a_paste_more_than_the_bare_request_is_taught(api, library):
    prompt = "fix this\n```\n" + "worker 7 heartbeat ok\n" * 200 + "ERROR quux ledger mismatch in batch 12\n```"
    (example,) = taught(prompt)
    catch_up()
    assert "quux ledger mismatch" in example
    assert REFUNDS in api.shown(prompt)
    assert REFUNDS not in api.shown("fix this\n```\nTypeError: undefined is not a function\n```")


def test_with_keywords_alone_a_repeat_is_found_in_either_language(api):
    add_refunds(api)
    for prompt in (MISSED, "客人吵着要把钱拿回去，找谁签字"):
        taught(prompt)
        assert api.shown(prompt) == [REFUNDS]


def test_an_example_does_not_follow_its_prompt_into_another_project(api):
    add_refunds(api)
    api.create("project://garden")
    with pytest.raises(Invalid, match="another project"):
        taught(MISSED, project="garden")
    assert node().examples == []
    taught(MISSED, project="tidepool")
    assert (api.shown(MISSED, project="tidepool"), api.shown(MISSED, project="garden")) == ([REFUNDS], [])


def test_teaching_is_one_change_that_can_be_undone_and_restored(api):
    add_refunds(api)
    taught(MISSED)
    taught(MISSED)
    api.update(REFUNDS, priority=3)
    undo(Change.objects.filter(actor=OWNER.actor), OWNER)
    assert (node().examples, node().priority, api.shown(MISSED)) == ([], 3, [])
    restore_version(node().uuid, 2, OWNER)
    assert (node().examples, api.shown(MISSED)) == ([MISSED], [REFUNDS])


def test_what_cannot_be_an_example_is_refused(api):
    add_refunds(api)
    with pytest.raises(Invalid, match="filler"):
        taught("ok, go on")
    for cause, examples in {
        "the limit is": map(str, range(MAX_EXAMPLES + 1)),
        "is over": ["x" * (MAX_EXAMPLE_CHARS + 1)],
        "credential": ["use ghp_" + "a1B2" * 9],
    }.items():
        with pytest.raises(Invalid, match=cause):
            update_memory(node().uuid, Edit(examples_add=list(examples)), OWNER)
    assert node().version == 1


@given(st.floats(-40, 20), SHARES, st.none() | st.floats(-1, 1.01))
def test_an_example_never_lowers_a_score_and_a_repeat_always_passes(log_odds, words, meaning):
    assert 0 <= example_part(log_odds, Likeness(words, meaning)) <= max(REPEAT - log_odds, 0)
    assert log_odds + example_part(log_odds, Likeness(1, meaning)) >= REPEAT - 1e-9
