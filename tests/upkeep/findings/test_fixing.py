from uuid import uuid4

import pytest
from django.test import Client

from memories.models import Change
from tests.upkeep.findings.support import PORT_8080, act, add_twins, listed, note, reports
from upkeep.findings.models import Survey
from upkeep.findings.survey import SURVEY_ID, run_survey


def test_deleting_one_of_a_pair_is_in_history_and_can_be_undone(api, owner):
    add_twins(api)
    assert "Deleted p://old" in act(owner, reports()[0], "delete_other")
    assert (api.exists("p://old"), api.exists("p://new"), listed()) == (False, True, [])
    change = Change.objects.latest("pk")
    assert (change.operation, change.actor) == ("delete", "owner")
    undo = f"/activity/{change.pk}/undo"
    owner.post(undo, {"seal": owner.get(undo).context["seal"]})
    assert api.read("p://old")["content"] == PORT_8080
    assert len(listed()) == 1


@pytest.mark.parametrize(("edited", "surveyed"), [("p://old", False), ("p://old", True), ("p://new", True)])
def test_a_fix_is_refused_if_either_memory_changed_meanwhile(api, owner, edited, surveyed):
    add_twins(api)
    (report,) = reports()
    api.update(edited, content=f"{PORT_8080} Mind it.")
    if surveyed:
        assert len(listed()) == 1
    assert "changed meanwhile" in act(owner, report, "delete")
    assert api.exists("p://new")


def test_a_fix_deletes_neither_children_nor_a_boot_memory(api, owner):
    api.create("core://agent", PORT_8080 * 5)
    note(api, "p://copy", PORT_8080 * 5)
    note(api, "p://copy/child", "Tea is on the second shelf.")
    assert "has memories under it" in act(owner, reports()[0], "delete")
    assert "boot node" in act(owner, reports()[0], "delete_other")
    assert api.exists("core://agent") and api.exists("p://copy/child")


def test_a_dismissal_outlasts_surveys_and_the_finding_itself_and_can_be_taken_back(api, owner):
    add_twins(api)
    (report,) = reports()
    act(owner, report, "dismiss")
    act(owner, report, "dismiss")
    run_survey(Survey(SURVEY_ID))
    assert listed() == []
    for content in ("Tea is on the second shelf.", PORT_8080):
        api.update("p://old", content=content)
        assert listed() == []
    assert b"Reopen" in owner.get("/upkeep/findings?dismissed=1").content
    act(owner, report, "take_back")
    assert listed() == [("duplicate", "p://old", "p://new")]


def test_bad_input_names_its_cause_and_changes_nothing(api, owner):
    api.create("p://bare", likely_prompts=["where is it"])
    for action, fields, cause in [
        ("explode", {}, "action does not exist"),
        ("add_terms", {}, "at least one term"),
        ("add_terms", {"term": "x" * 101}, "over 100 characters"),
        ("disclose", {"disclosure": " "}, "Write the situation"),
        ("disclose", {"disclosure": "\0x" * 1001}, "over 1,000 characters"),
        ("delete_other", {}, "one memory only"),
        ("demote", {"seal": "\0"}, "changed meanwhile"),
    ]:
        assert cause in act(owner, reports()[0], action, **fields)
    assert Change.objects.count() == 1


def test_the_page_is_for_staff_escapes_memories_and_takes_any_query(api, owner):
    api.create("p://bare", "<script>alert(1)</script>", likely_prompts=["where is it"])
    assert Client().get("/upkeep/findings").status_code == 302
    assert b"&lt;script&gt;alert" in owner.get("/upkeep/findings?kind=odd&page=-9").content
    gone = f"/upkeep/findings/{uuid4()}"
    assert b"That finding no longer exists" in owner.post(gone, {"action": "dismiss"}, follow=True).content
    assert owner.get(gone).status_code == 405


def test_a_dismissed_finding_can_still_be_fixed(api, owner):
    add_twins(api)
    (report,) = reports()
    act(owner, report, "dismiss")
    assert "Deleted p://old" in act(owner, report, "delete_other")


@pytest.mark.parametrize("address", ["/upkeep", "/upkeep/"])
def test_upkeep_leads_to_findings(owner, address):
    assert owner.get(address).url == "/upkeep/findings"


@pytest.mark.parametrize("action", ["edit", "split"])
def test_edit_and_split_return_to_the_list_and_to_no_other_site(api, owner, action):
    page = f"/memories/{api.create('p://bare', 'One. Two.', likely_prompts=['where is it'])['node_uuid']}"
    listing, query = "/upkeep/findings?kind=disclosure", "?next=/upkeep/findings%3Fkind%3Ddisclosure"
    reports()
    assert f'href="{page}/edit{query}"' in owner.get(listing).text
    assert f'href="{listing}">Cancel' in owner.get(f"{page}/{action}{query}").text
    form = {"content": "One. Two.", "priority": 2, "child-TOTAL_FORMS": 0, "child-INITIAL_FORMS": 0}
    assert owner.post(f"{page}/{action}{query}", form).url == listing
    assert owner.post(f"{page}/{action}?next=//example.invalid", form).url == "/memories?uri=p://bare"
