import json
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.urls import reverse

from access.acting import FIRST_PERSON, acting_as
from memories.history import Author
from memories.index.llm.writer import write_due_views
from memories.purge import purge_memory
from memories.services import Edit, update_memory
from memories.uris import Uri
from tests.support.api import at_once
from tests.upkeep.dream.support import (
    LEAVE,
    MERGE,
    OPS,
    PORT,
    REWRITE,
    SPLIT,
    TWIN,
    add_broad,
    add_twins,
    notes_in,
    saying,
)
from upkeep.dream import runs
from upkeep.dream.models import Run
from upkeep.dream.runs import dream_if_due


class Killed(BaseException):
    pass


def add_vague(api, dream, count):
    for number in range(count):
        api.create(f"notes://{number}", f"Room {number} is locked.")
        dream.find("disclosure", f"notes://{number}")


def days_pass(days):
    for run in Run.objects.order_by("created_at"):
        earlier = timedelta(days=days)
        Run.objects.filter(pk=run.pk).update(created_at=F("created_at") - earlier, day=run.day and run.day - earlier)


def test_without_the_view_llm_it_never_runs_and_says_why(api, owner):
    dream_if_due()
    assert "Dream needs the view LLM" in owner.post(reverse("dream_run"), follow=True).text
    assert not Run.objects.exists()


def test_it_runs_once_a_day_however_many_schedulers_ask(api, dream):
    add_vague(api, dream, 3)
    dream.work()
    assert "Dream has not run yet" in dream.page()
    api.configure({"dream.enabled": True, "dream.max_calls_per_run": 1})
    at_once(lambda _: dream_if_due(), range(3))
    dream.work()
    assert (Run.objects.count(), len(dream.llm.requests)) == (1, 1)
    days_pass(1)
    dream.work()
    assert (Run.objects.count(), len(dream.llm.requests)) == (2, 2)


def test_run_now_waits_for_the_worker_and_a_second_click_adds_nothing(dream):
    for _ in range(2):
        assert "Waiting for the worker" in dream.owner.post(reverse("dream_run"), follow=True).text
    dream.work()
    assert dream.owner.get(reverse("dream_progress"))["HX-Refresh"] == "true"
    assert Run.objects.get().ending == "done"
    assert "No proposal is waiting for you" in dream.page()


def test_three_runs_on_an_unchanged_library_repeat_nothing_and_leave_nothing_to_recall(api, dream):
    add_twins(api)
    add_broad(api)
    add_vague(api, dream, 1)
    dream.find("duplicate", TWIN, PORT)
    dream.find("broad", OPS)
    dream.find("disclosure", TWIN)  # which the merge already has
    before = dream.library()
    first = dream.run(lambda notes: {"0": LEAVE, "api_port": MERGE, "ops": SPLIT}[notes[0]["title"]])
    dream.decide(first.proposals.get(action="split"), "reject")
    assert [first.calls, dream.run().calls, dream.run().calls] == [3, 0, 0]
    assert (dream.states(), dream.library()) == (["left", "pending", "rejected"], before)
    assert set(api.scores(f"dream {SPLIT['reason']}")) <= {PORT, TWIN, OPS, "notes://0"}

    days_pass(31)
    dream.work()
    assert list(Run.objects.all()) == [first]  # which still waits for a decision
    dream.decide(first.proposals.get(action="merge"), "reject")
    dream.findings.pop()
    assert dream.run().calls == 0
    assert first not in Run.objects.all()
    api.update(OPS, append="Gates close at dusk.")
    assert dream.run(LEAVE).calls == 1


def test_a_model_that_would_rewrite_all_fifty_gets_five_and_no_boot_memory(api, dream):
    api.create("core://soul", "Be brief.")
    dream.find("disclosure", "core://soul")
    add_vague(api, dream, 50)
    dream.findings.insert(0, dream.findings.pop())
    dream.find("duplicate", "core://soul", "notes://1")
    dream.findings.insert(0, dream.findings.pop())
    before = dream.library()
    assert dream.run(REWRITE).ending == "capped"
    assert (dream.states(), dream.library()) == (["pending"] * 5, before)
    assert "Be brief" not in json.dumps([request.body for request in dream.llm.requests])
    api.configure({"dream.max_calls_per_run": 20})
    assert dream.run().ending == "backlog"
    assert len(dream.llm.requests) == runs.MAX_PENDING


def test_it_shares_the_days_calls_with_written_views(api, dream):
    add_vague(api, dream, 2)
    api.configure({"view_llm.max_calls_per_day": 3})
    write_due_views()
    assert (dream.run().calls, len(dream.llm.requests)) == (1, 3)
    assert "calls were used up" in dream.page()


def test_it_sends_no_prompt_and_keeps_memories_out_of_the_instructions(api, dream):
    add_broad(api)
    update_memory(Uri.parse(OPS), Edit(examples_add=["a private prompt"]), Author("test"))
    dream.propose(LEAVE, "broad", OPS)
    (request,) = dream.llm.requests
    assert notes_in(request) == [{"title": "ops", "matters_when": "", "content": api.read(OPS)["content"]}]
    assert "Kestrels" not in request.body["messages"][0]["content"]


def test_what_must_not_be_merged_or_cannot_be_read_whole_is_not_asked_about(api, dream):
    for uri in ("project://a", "project://b", "project://a/port", "project://b/port"):
        api.create(uri, "The API listens on port 8080.")
    api.create("notes://long", "word " * 3000)
    api.create("notes://gone")
    dream.find("duplicate", "project://a/port", "project://b/port")
    dream.find("broad", "notes://long")
    dream.find("priority", "project://a")
    dream.find("disclosure", "notes://gone")
    api.node("DELETE", "notes://gone")
    assert dream.run().calls == 0


def test_what_a_split_parted_is_not_merged_again(api, dream):
    add_broad(api)
    dream.decide(dream.propose(SPLIT, "broad", OPS), "approve")
    dream.find("duplicate", f"{OPS}/kestrels", f"{OPS}/invoices")
    dream.find("duplicate", f"{OPS}/kestrels", OPS)
    assert dream.run().calls == 0


@pytest.mark.parametrize(("step", "proposals"), [("runs.propose", 2), ("proposing.try_proposal", 3)])
def test_a_killed_run_goes_on_within_its_cap(api, dream, monkeypatch, step, proposals):
    def die(*_):
        raise Killed

    add_vague(api, dream, 5)
    api.configure({"dream.max_calls_per_run": 3})
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(f"upkeep.dream.{step}", die)
        dream.run(REWRITE)
    assert "Running. Calls to the model so far: 1" in dream.page()
    dream.work()
    run = Run.objects.get()
    assert (run.ending, run.calls, run.proposals.filter(effect__isnull=False).count()) == ("capped", 3, proposals)


def test_a_run_that_keeps_killing_the_worker_is_given_up(dream):
    Run.objects.create(starts=runs.MAX_STARTS)
    dream.work()
    assert "could not finish the run" in dream.page()


@pytest.mark.parametrize("meanwhile", ["purged", "turned_off"])
def test_the_owner_may_act_while_the_model_writes(api, dream, meanwhile):
    def reply(request):
        if meanwhile == "purged":
            with acting_as(FIRST_PERSON):
                purge_memory(api.read(f"notes://{notes_in(request)[0]['title']}")["node_uuid"], Author("test"))
        else:
            api.configure({"view_llm.model": ""})
        connection.close()
        return saying(REWRITE)(request)

    add_vague(api, dream, 2)
    dream.llm.fault = reply
    run = dream.run()
    assert (run.ending, dream.states()) == (("done", []) if meanwhile == "purged" else ("turned_off", ["pending"]))
