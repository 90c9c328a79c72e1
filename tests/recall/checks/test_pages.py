from urllib.parse import urlencode
from uuid import uuid4

from analytics.models import LoggedRecall
from recall.checks.models import SavedCheck
from settings_app.services import current_settings
from tests.loreproject.console.test_settings_page import opened
from tests.recall.checks.support import MISSED, node, results, save, taught
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds

THRESHOLD = "recall.display.min_display_score"
PRESSED = 'aria-pressed="true"'


def mark(owner, should, **run):
    return owner.post(f"/upkeep/checks/mark?{urlencode(run)}", {"node_uuid": node().uuid, "should": should})


def test_a_line_of_the_log_is_marked_turned_round_and_unmarked(api, owner):
    add_refunds(api)
    api.recall(REFUNDS_PROMPT, project="tidepool")
    query_id = LoggedRecall.objects.get().pk
    assert PRESSED not in owner.get("/recall/log").text
    for should in (True, False):
        assert PRESSED in mark(owner, should, query_id=query_id).text
        check = SavedCheck.objects.get()
        assert (check.prompt, check.project, check.should) == (REFUNDS_PROMPT, "tidepool", should)
    assert (
        owner.get("/recall/log").text.count(PRESSED)
        == owner.get(f"/recall?query_id={query_id}").text.count(PRESSED)
        == 1
    )
    mark(owner, "", query_id=query_id)
    assert not SavedCheck.objects.exists()


def test_a_check_keeps_the_project_of_the_conversation(api, owner):
    add_refunds(api)
    api.start("s1", dir_name="Tidepool")
    mark(owner, True, prompt=MISSED, session_id="s1")
    assert SavedCheck.objects.get().project == "tidepool"


def test_failing_checks_come_first_and_one_click_teaches(api, library, owner):
    failing = save(f"{MISSED} <b>")
    save(REFUNDS_PROMPT)
    assert owner.get("/upkeep/checks/progress").context["waiting"] == 2
    results()
    assert owner.get("/upkeep/checks/progress").headers["HX-Refresh"] == "true"
    page = owner.get("/upkeep/checks")
    assert [check.result for check, _ in page.context["rows"]] == ["fails", "passes"]
    assert (page.text.count(">Teach<"), "<b>" in page.text) == (1, False)

    owner.post(f"/upkeep/checks/teach?check={failing.pk}", {"node_uuid": node().uuid})
    assert results() == [("passes", "shown")] * 2
    assert "remove that example" in owner.get("/recall", {"check": failing.pk, "memory": REFUNDS}).text
    owner.post(f"/upkeep/checks/{failing.pk}/remove")
    assert SavedCheck.objects.count() == 1


def test_a_refused_teaching_saves_no_check_and_turns_none_round(api, owner):
    add_refunds(api)
    api.create("project://other")
    save(MISSED, should=False, project="other")
    for prompt, cause in {"ok": "filler", MISSED: "another project"}.items():
        address = f"/upkeep/checks/teach?{urlencode({'prompt': prompt, 'project': 'other'})}"
        assert cause in owner.post(address, {"node_uuid": node().uuid}, follow=True).text
    assert (SavedCheck.objects.get().should, node().examples) == (False, [])


def test_an_example_is_on_the_page_of_its_memory_and_in_its_history(api, owner):
    add_refunds(api)
    taught(MISSED)
    assert MISSED in owner.get("/memories", {"uri": REFUNDS}).text
    assert MISSED in owner.get(f"/panels/index/{node().uuid}").text
    owner.post(f"/memories/{node().uuid}/edit", {"content": "Ask finance.", "priority": 2, "version": 2})
    assert node().examples == [MISSED]
    owner.post(f"/memories/{node().uuid}/unteach", {"example": MISSED})
    history = owner.get(f"/panels/history/{node().uuid}").text
    assert (node().examples, f"<ins>{MISSED}</ins>" in history, f"<del>{MISSED}</del>" in history) == ([], True, True)


def test_settings_show_what_would_break_or_be_mended_and_wait_for_a_yes_to_those_values(api, library, owner):
    def post(threshold, **more):
        return owner.post("/panels/settings/recall", opened("recall") | {THRESHOLD: threshold} | more)

    save(REFUNDS_PROMPT)
    save("Zephyrpay refunds approval", should=False)
    assert post(0.61).context["saved"]
    asked = post(1)
    broken, mended = asked.text.split("would start to pass")
    assert (REFUNDS_PROMPT in broken, "refunds approval" in mended) == (True, True)
    assert "would start to fail" in post(1, seen=asked.context["seal"], **{"recall.weights.words": 0.5}).text
    assert current_settings().stored == {THRESHOLD: 0.61}
    assert post(1, seen=asked.context["seal"]).context["saved"]
    assert "would start to fail" in post(1, reset=THRESHOLD).text


def test_settings_say_when_checks_could_not_be_tried(api, owner):
    add_refunds(api)
    save(REFUNDS_PROMPT)
    assert "could not be tried" in owner.post("/panels/settings/recall", opened("recall") | {THRESHOLD: 0.9}).text


def test_bad_requests_are_refused_with_a_cause(api, owner, client):
    add_refunds(api)
    assert mark(owner, True, prompt=" ").status_code == 422
    for text in ("0", "x", "9" * 5000, "²"):
        assert mark(owner, True, check=text).status_code == 404
    assert owner.post("/upkeep/checks/mark?prompt=x", {"node_uuid": "x"}).status_code == 422
    assert owner.post("/upkeep/checks/mark?prompt=x", {"node_uuid": uuid4(), "should": True}).status_code == 404
    assert owner.get("/upkeep/checks/teach").status_code == 405
    assert mark(client, True, prompt="x").status_code == 302
    assert not SavedCheck.objects.exists()


def test_teaching_says_so_if_the_check_still_fails(api, library, owner, monkeypatch):
    monkeypatch.setattr("recall.checks.pages.wait_until_embedded", lambda node: results())
    api.configure({"recall.display.max_display_items": 1})
    api.create("notes://rival", f"{MISSED}? The manager signs.", disclosure=MISSED)
    taught(MISSED, "notes://rival")
    address = f"/upkeep/checks/teach?{urlencode({'prompt': MISSED})}"
    page = owner.post(address, {"node_uuid": node().uuid}, follow=True).text
    assert ("still fails, because other memories fill" in page, "Taught " in page) == (True, False)
    page = owner.post(address, {"node_uuid": node("notes://rival").uuid}, follow=True).text
    assert "Taught notes://rival" in page
