import pytest

from analytics.models import LoggedRecall
from common.db.locks import Lock
from common.db.sql import fetch
from memories.index.models import Stale
from memories.models import Node, Revision
from tests.support.api import at_once
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds, among_others
from tests.support.worker import catch_up


@pytest.fixture(autouse=True)
def library(api, model):
    add_refunds(api)
    among_others()


def diagnosis(owner, prompt, uri=REFUNDS, **more):
    return owner.get("/recall", {"prompt": prompt, "memory": uri, **more}).context["diagnosis"]


def test_a_run_has_a_url_however_long_the_prompt_and_counts_as_nothing(owner):
    url = owner.post("/recall", {"prompt": "tick\r\n" * 3000 + f"\r\n{REFUNDS_PROMPT}"})["Location"]
    assert len(url) < 60
    assert f" | {REFUNDS} | " in owner.get(url).context["recall_block"]
    assert not LoggedRecall.objects.exists()


def test_shown_below_the_threshold_and_boot(api, owner):
    api.create("core://soul", "Zephyrpay is our gateway.")
    catch_up()
    assert diagnosis(owner, REFUNDS_PROMPT).cause == "shown"
    assert diagnosis(owner, REFUNDS_PROMPT, "core://soul").cause == "boot"
    below = diagnosis(owner, "the finance dashboard crashes on marlowgate")
    assert (below.cause, below.lacking[0]) == ("below_threshold", "marlowgate")
    assert below.shortfall == pytest.approx(0.6 - below.candidate.score)


def test_not_indexed_yet_and_then_not_a_candidate(api, owner):
    for number in range(30):
        api.create(f"notes://{number}", f"Volcanoes glow at night, part {number}.")
    api.update(REFUNDS, content="Edited.")
    assert diagnosis(owner, "why do volcanoes glow").cause == "not_indexed"
    catch_up()
    assert diagnosis(owner, "why do volcanoes glow").cause == "not_a_candidate"


def test_outranked_names_those_ahead(api, owner):
    api.configure({"recall.display.min_display_score": 0, "recall.display.max_display_items": 1})
    found = diagnosis(owner, REFUNDS_PROMPT, "demo://pedalo/deposit_refunds")
    assert (found.cause, [other.uri for other in found.ahead]) == ("outranked", [REFUNDS])


def test_already_opened_in_that_conversation(api, owner):
    api.tool("lore_get_node", uri=REFUNDS, session_id="s1")
    assert diagnosis(owner, REFUNDS_PROMPT, session_id="s1").cause == "already_seen"


def test_degraded(api, owner, new_endpoint):
    endpoint = new_endpoint()
    api.configure(endpoint.settings)
    catch_up()
    endpoint.fault = lambda request: (503, b"down")
    assert diagnosis(owner, "why do volcanoes glow").cause == "degraded"


def test_the_preview_saves_nothing_and_gives_the_score_that_saving_does(api, owner):
    prompt = "the marlowgate chargeback"
    url = f"/panels/cues/{api.read(REFUNDS)['node_uuid']}?prompt={prompt}"
    edit = {"version": 1, "disclosure": "When Marlowgate sends a chargeback", "glossary": "marlowgate\r\n退款"}
    revisions = Revision.objects.count()
    previewed = owner.post(url, edit).context["after"]
    assert (previewed.cause, api.shown(prompt)) == ("shown", [])
    assert (Revision.objects.count(), Stale.objects.count()) == (revisions, 0)
    owner.post(f"{url}&save=1", edit)
    catch_up()
    assert api.scores(prompt)[REFUNDS] == pytest.approx(previewed.candidate.score, abs=1e-3)


@pytest.mark.parametrize(("other_edit", "is_saved"), [({}, True), ({"disclosure": "When paying back"}, False)])
def test_teaching_alone_does_not_stand_in_the_way_of_the_cues_typed_beside_it(api, owner, other_edit, is_saved):
    node_uuid, run = api.read(REFUNDS)["node_uuid"], "prompt=the marlowgate chargeback"
    owner.post(f"/upkeep/checks/teach?{run}", {"node_uuid": node_uuid})
    if other_edit:
        api.update(REFUNDS, **other_edit)
    owner.post(f"/panels/cues/{node_uuid}?{run}&save=1", {"version": 1, "disclosure": "When a chargeback comes"})
    node = Node.objects.get(uuid=node_uuid)
    assert (node.disclosure == "When a chargeback comes", len(node.examples)) == (is_saved, 1)


def test_a_mistyped_uri_gets_suggestions(owner):
    assert REFUNDS in map(str, owner.get("/recall", {"prompt": "x y", "memory": "refunds"}).context["similar"])


@pytest.mark.parametrize("answer", [None, (503, b"no upstream")], ids=["working", "failing"])
def test_a_preview_calls_no_embedder_while_writers_wait(api, owner, endpoint, answer):
    def note_lock(request):
        held.extend(at_once(fetch, [f"select count(*) from pg_locks where classid = {Lock.LIBRARY.value}"])[0])
        return answer

    held, endpoint.fault = [], note_lock
    url = f"/panels/cues/{api.read(REFUNDS)['node_uuid']}?prompt=the marlowgate chargeback"
    after = owner.post(url, {"version": 1, "disclosure": "When Marlowgate sends a chargeback"}).context["after"]
    assert set(held) == {(0,)}
    assert answer or after.cause != "degraded"
