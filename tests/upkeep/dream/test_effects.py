import pytest
from django.db import connection

from analytics.models import LoggedRecall, ShownLine
from common.db.locks import Lock
from memories.history import Author
from memories.index.models import Stale, ViewVector
from memories.models import Change
from memories.selectors import node_at
from memories.undo.services import undo
from memories.uris import Uri
from recall.checks.expectations import judge, saved_expectations
from recall.checks.models import SavedCheck
from settings_app.services import current_settings
from tests.support.worker import catch_up
from tests.upkeep.dream.support import KESTRELS, MERGE, OPS, PORT, REWRITE, SPLIT, TWIN, add_broad, add_twins
from upkeep.dream import effects
from upkeep.dream.review import effect_of

HEALTH, BIRDS, BILLS = "shop API health route /healthz", "kestrels nest north tower", "invoices mailed billing send"


def check(prompt, uri, should=True):
    SavedCheck.objects.create(prompt=prompt, node_uuid=node_at(Uri.parse(uri)).uuid, should=should)


def checks(dream):
    paths = {row["uuid"]: row["path"] for row in dream.library()}
    return {(each.prompt, paths.get(each.node_uuid), each.should) for each in SavedCheck.objects.all()}


def use(api, prompt, uri):
    catch_up()
    query_id = api.event("prompt.submit", prompt=prompt, session_id=prompt)["query_id"]
    api.tool("lore_get_node", uri=uri, session_id=prompt, query_id=query_id)
    assert ShownLine.objects.get(recall=query_id, uri=uri).used_at


def all_pass():
    return all(judgement.passes for judgement in judge(saved_expectations(), current_settings()))


def test_the_trial_foretells_what_approval_does_and_leaves_no_trace(api, dream):
    api.create(OPS, "Gates close at dusk.", disclosure="When kestrels nest in the north tower")
    check("running the estate", OPS)
    use(api, BIRDS, OPS)
    index, logged = set(ViewVector.objects.values_list("pk", flat=True)), LoggedRecall.objects.count()
    proposal = dream.propose(REWRITE, "unused", OPS)
    assert (set(ViewVector.objects.values_list("pk", flat=True)), LoggedRecall.objects.count()) == (index, logged)
    assert not Stale.objects.exists()
    effect = effect_of(proposal)
    assert (effect.checks, effect.used, len(effect.fixes), len(effect.breaks)) == (1, 1, 1, 1)
    assert BIRDS in dream.page() and "running the estate" in dream.page()

    api.configure({"recall.log.store_prompts": False})
    LoggedRecall.objects.update(prompt="")
    assert BIRDS not in dream.page()
    assert "comes with warnings" in dream.decide(proposal, "approve")
    dream.decide(proposal, "approve_anyway")
    assert (api.shown("running the estate"), api.shown(BIRDS)) == ([OPS], [])


def test_expectations_follow_a_merge_and_come_back_with_an_undo(api, dream):
    add_twins(api)
    check(HEALTH, TWIN)
    check(BIRDS, TWIN, should=False)
    check(BIRDS, PORT, should=False)
    use(api, HEALTH, TWIN)
    before = checks(dream)
    proposal = dream.propose(MERGE, "duplicate", TWIN, PORT)
    assert (effect_of(proposal).checks, effect_of(proposal).used, effect_of(proposal).breaks) == (3, 1, [])
    dream.decide(proposal, "approve")
    after = {(HEALTH, "api_port", True), (BIRDS, "api_port", False)}
    assert checks(dream) == after and all_pass()
    assert effect_of(dream.propose(REWRITE, "language", PORT)).used == 1

    dream.undo(proposal.run)
    assert checks(dream) == before and all_pass()
    undo(Change.objects.filter(operation="undo"), Author("test"))
    dream.work()
    assert checks(dream) == after


def test_they_follow_a_split_to_the_right_child(api, dream):
    add_broad(api)
    check(BIRDS, OPS)
    check(BILLS, OPS)
    check(HEALTH, OPS, should=False)
    before = checks(dream)
    proposal = dream.propose(SPLIT, "broad", OPS)
    assert (effect_of(proposal).checks, effect_of(proposal).breaks) == (3, [])
    check("nest until June", OPS)  # after the trial
    dream.decide(proposal, "approve")
    assert checks(dream) == {
        (BIRDS, "ops/kestrels", True),
        ("nest until June", "ops/kestrels", True),
        (BILLS, "ops/invoices", True),
        *((HEALTH, path, False) for path in ("ops", "ops/kestrels", "ops/invoices")),
    }
    SavedCheck.objects.filter(prompt="nest until June").delete()
    assert all_pass()
    dream.undo(proposal.run)
    assert checks(dream) == before


def test_they_follow_a_child_that_is_merged_in_turn(api, dream):
    api.create("notes://birds", KESTRELS)
    add_broad(api)
    check(BIRDS, OPS)
    split = dream.propose(SPLIT, "broad", OPS)
    dream.decide(split, "approve")
    merge = dream.propose(MERGE | {"content": KESTRELS}, "duplicate", f"{OPS}/kestrels", "notes://birds")
    dream.decide(merge, "approve_anyway")
    assert checks(dream) == {(BIRDS, "birds", True)}
    for proposal, path in ((merge, "ops/kestrels"), (split, "ops")):
        dream.undo(proposal.run)
        assert checks(dream) == {(BIRDS, path, True)}


def test_with_the_embedder_down_it_says_so_and_can_be_measured_again(api, dream, endpoint):
    add_twins(api)
    check(HEALTH, TWIN)
    catch_up()
    endpoint.fault = lambda request: (500, {})
    proposal = dream.propose(MERGE, "duplicate", TWIN, PORT)
    assert "Prompts that could not be tried: 1" in dream.page()
    endpoint.fault = None
    assert "being measured" in dream.decide(proposal, "try")
    assert "still being measured" in dream.decide(proposal, "approve_anyway")
    dream.work()
    assert "Saved checks tried: 1" in dream.page()


@pytest.mark.parametrize(("turn_s", "turns"), [(0, 3), (60, 1)])
def test_writers_get_their_turn_and_never_wait_for_the_embedder(api, dream, endpoint, monkeypatch, turn_s, turns):
    def note_the_lock(request):
        with connection.cursor() as cursor:
            cursor.execute("select from pg_locks where locktype = 'advisory' and classid = %s", [Lock.LIBRARY.value])
            locked.append(cursor.rowcount)
        connection.close()

    add_twins(api)
    for prompt in (HEALTH, BIRDS, BILLS):
        check(prompt, TWIN)
    catch_up()
    locked, made, carry_out = [], [], effects.carry_out
    endpoint.fault = note_the_lock
    monkeypatch.setattr(effects, "TURN_S", turn_s)
    monkeypatch.setattr(effects, "carry_out", lambda *given: made.append(1) or carry_out(*given))
    assert effect_of(dream.propose(MERGE, "duplicate", TWIN, PORT)).checks == 3
    assert (len(made), set(locked)) == (turns, {0})


@pytest.mark.parametrize("only_deletes", [False, True])
def test_a_delete_after_an_undone_merge_is_no_merge_but_a_redo_is(api, dream, only_deletes):
    add_twins(api)
    for uri in (PORT, TWIN) if only_deletes else ():
        api.update(uri, content=MERGE["content"], disclosure=MERGE["matters_when"], glossary_add=["healthz", "nginx"])
    check(HEALTH, TWIN)
    proposal = dream.propose(MERGE, "duplicate", TWIN, PORT)
    dream.decide(proposal, "approve")
    for path in ("shop_port", "api_port", "shop_port"):
        undo(Change.objects.filter(pk=Change.objects.latest("pk").pk), Author("test"))
        assert checks(dream) == {(HEALTH, path, True)}
    api.node("DELETE", TWIN)
    dream.work()
    assert (checks(dream), all_pass()) == ({(HEALTH, None, True)}, False)


def test_a_check_stays_with_a_child_that_is_deleted_until_the_split_is_undone(api, dream):
    add_broad(api)
    check(BIRDS, OPS)
    proposal = dream.propose(SPLIT, "broad", OPS)
    dream.decide(proposal, "approve")
    api.node("DELETE", f"{OPS}/kestrels")
    dream.work()
    assert checks(dream) == {(BIRDS, None, True)}
    dream.undo(proposal.run)
    assert checks(dream) == {(BIRDS, "ops", True)}
