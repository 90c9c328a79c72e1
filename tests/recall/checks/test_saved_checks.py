import pytest

from analytics.models import LoggedRecall
from common.errors import Invalid
from memories.index.updates import rebuild_index
from memories.models import Change
from memories.purge import purge_memory
from memories.undo.services import undo
from recall.checks import services
from recall.checks.expectations import judge, saved_expectations
from recall.checks.models import SavedCheck
from recall.checks.rerun import rerun_if_due, rerun_now
from settings_app.services import current_settings
from tests.recall.checks.support import MISSED, OWNER, node, results, save
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds
from tests.support.worker import catch_up


def test_checks_run_again_after_each_kind_of_change_and_not_otherwise(api, library):
    save(REFUNDS_PROMPT)
    save(MISSED, should=False)
    assert [result for result, _ in results()] == ["passes", "passes"]
    assert rerun_if_due() == 0

    api.update(REFUNDS, content="Lunch is at noon.", disclosure="When hungry", glossary=[])
    assert rerun_if_due() == 0  # it waits for the vectors
    assert results()[0][0] == "fails"

    for change in (lambda: api.configure({"recall.weights.words": 2}), lambda: rebuild_index(node()), rebuild_index):
        change()
        catch_up()
        assert (rerun_if_due(), rerun_if_due()) == (2, 0)
    api.configure({"backup.enabled": False})
    assert rerun_if_due() == 0
    assert not LoggedRecall.objects.exists()


def test_a_check_follows_a_move_outlives_a_delete_and_goes_with_a_purge(api, library):
    node_uuid = save(REFUNDS_PROMPT).node_uuid
    save(MISSED, should=False)
    api.move(REFUNDS, "project://refunds")
    assert results()[0] == ("passes", "shown")
    api.node("DELETE", "project://refunds")
    assert results() == [("fails", "deleted"), ("passes", "deleted")]
    undo(Change.objects.filter(operation="delete"), OWNER)
    assert results()[0] == ("passes", "shown")
    purge_memory(node_uuid, OWNER)
    assert results() == []


def test_without_vectors_nothing_is_judged_and_the_last_result_stays(api, endpoint):
    add_refunds(api)
    checks = [save(f"{REFUNDS_PROMPT} {number}") for number in range(4)]
    waiting = judge(saved_expectations(), current_settings())
    assert {(found.judged, found.passes, found.fails, found.cause) for found in waiting} == {
        (False, False, False, "not_indexed")
    }
    before = results()
    assert "unjudged" not in dict(before)

    endpoint.close()
    assert {found.cause for found in judge(saved_expectations(), current_settings())} == {"degraded"}
    rerun_now(checks)
    assert results() == before


def test_a_prompt_that_the_embedder_refuses_waits_for_a_change_and_harms_nothing_else(api, endpoint):
    add_refunds(api)
    save("a poisonous prompt")
    save(REFUNDS_PROMPT)
    endpoint.fault = lambda request: "poisonous" in str(request.body) and (400, {"error": "content filter"})
    assert results() == [("unjudged", "prompt_refused"), ("passes", "shown")]
    assert api.ok("GET", "/health")["status"] == "ok"

    endpoint.requests.clear()
    assert (rerun_if_due(), endpoint.requests) == (0, [])

    endpoint.fault = None
    api.update(REFUNDS, priority=3)
    assert [result for result, _ in results()] == ["fails", "passes"]


def test_an_embedder_that_refuses_every_prompt_is_failing_and_the_check_waits_for_it(api, endpoint):
    add_refunds(api)
    catch_up()
    save(REFUNDS_PROMPT)
    endpoint.fault = lambda request: (500, {"error": "out of memory"})
    assert rerun_if_due() == 0
    assert api.ok("GET", "/health")["status"] == "degraded"


def test_a_prompt_is_embedded_once_however_many_checks_and_writes_there_are(api, endpoint):
    add_refunds(api)
    catch_up()
    save(REFUNDS_PROMPT)
    save(REFUNDS_PROMPT, "project://tidepool", should=False)
    endpoint.requests.clear()
    assert [found.expectation for found in judge(saved_expectations(), current_settings())] == saved_expectations()
    assert len(endpoint.requests) == 1

    results()
    api.update(REFUNDS, priority=3)
    catch_up()
    endpoint.requests.clear()
    assert (rerun_if_due(), endpoint.requests) == (2, [])


def test_what_is_saved_is_masked_cut_and_never_doubled(api):
    add_refunds(api)
    prompt = "token: ghp_" + "a1B2" * 9 + " é\x00" * 20_000 + " the end"
    save(prompt)
    save(prompt, should=False)
    check = SavedCheck.objects.get()
    assert (check.should, "ghp_" in check.prompt, check.prompt.endswith("the end")) == (False, False, True)
    assert len(check.prompt) <= services.MAX_PROMPT_CHARS


def test_empty_prompts_boot_memories_and_checks_past_the_limit_are_refused(api, monkeypatch):
    add_refunds(api)
    api.create("core://agent")
    monkeypatch.setattr(services, "MAX_CHECKS", 1)
    save("one")
    for cause, arguments in {
        "needs a prompt": [" "],
        "session starts": ["x", "core://agent"],
        "limit": ["two"],
    }.items():
        with pytest.raises(Invalid, match=cause):
            save(*arguments)
    assert save("one", should=False) == SavedCheck.objects.get()
