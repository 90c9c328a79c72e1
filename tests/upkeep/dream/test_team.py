import pytest
from django.urls import reverse

from access.acting import acting_as
from access.belongings import ERASERS
from access.models import Person
from analytics.models import LoggedRecall
from tests.recall.checks.support import save
from tests.support.people import add_teammate
from tests.upkeep.dream.support import MERGE, PORT, REWRITE, TWIN, add_twins
from tests.upkeep.findings.support import log
from upkeep.dream import runs
from upkeep.dream.models import Proposal, Run, Settled

SECRET, OWN = "I keep the estate's zeppelin in the barn.", "personal://zeppelin"


@pytest.fixture
def mate(dream):
    dream.page()  # the only account becomes the first person's
    return add_teammate("mate")


def find_theirs(dream, mate, kind, *uris):
    with acting_as(mate.person.pk):
        dream.find(kind, *uris)
    dream.findings[-1].person = mate.person


def agree(mate):
    Person.objects.filter(pk=mate.person.pk).update(shares_with_llm=True)


def decide(mate, proposal, decision):
    return mate.console.post(reverse("dream_decide", args=[proposal.pk]), {"decision": decision}, follow=True).text


def test_a_lone_person_gets_proposals_for_their_own_memories(dream, api):
    api.create(OWN, SECRET)
    dream.decide(dream.propose(REWRITE, "disclosure", OWN), "approve_anyway")
    assert dream.states() == ["applied"]


def test_nothing_that_rests_on_a_person_is_asked_until_they_agree(dream, api, mate):
    add_twins(api)
    mate.api.create(OWN, SECRET)
    find_theirs(dream, mate, "disclosure", OWN)
    find_theirs(dream, mate, "language", PORT)

    assert dream.run(REWRITE).calls == 0
    agree(mate)
    assert dream.run(REWRITE).calls == 2
    assert dream.states() == []


def test_a_personal_proposal_is_seen_and_decided_by_its_person_alone_and_goes_with_them(dream, mate):
    mate.api.create(OWN, SECRET)
    agree(mate)
    find_theirs(dream, mate, "disclosure", OWN)
    dream.run(REWRITE)
    proposal = Proposal.everyones.get()

    for decision in ("approve_anyway", "reject", "try"):
        page = dream.decide(proposal, decision)
        assert "no such proposal" in page
        assert "zeppelin" not in page
    assert f"Saved {OWN}" in decide(mate, proposal, "approve_anyway")
    assert "zeppelin" not in dream.page()

    for erase in ERASERS:
        erase(mate.person.pk)
    mate.person.delete()
    assert not Proposal.everyones.exists()
    assert not Settled.objects.exists()


def test_no_merge_joins_a_personal_memory_and_a_shared_one(dream, api):
    add_twins(api)
    api.move(TWIN, OWN)
    dream.find("duplicate", PORT, OWN)
    assert dream.run(MERGE).calls == 0


def test_only_an_owner_starts_a_run(dream, mate):
    assert "Only an owner" in mate.console.post(reverse("dream_run"), follow=True).text
    assert not Run.objects.exists()


def test_one_persons_backlog_holds_up_nobody_else(dream, api, mate, monkeypatch):
    monkeypatch.setattr(runs, "MAX_PENDING", 1)
    add_twins(api)
    agree(mate)
    find_theirs(dream, mate, "language", PORT)
    find_theirs(dream, mate, "language", TWIN)
    dream.find("disclosure", PORT)

    assert dream.run(REWRITE).ending == "done"
    assert list(Proposal.everyones.order_by("pk").values_list("person", flat=True)) == [mate.person.pk, None]


def test_a_shared_effect_loses_what_was_personal_once_there_is_a_team(dream, api):
    add_twins(api)
    api.create(OWN, SECRET)
    save("where is the zeppelin", OWN)
    log("zeppelin barn", OWN, opened=True)
    log("zeppelin: which port does the shop API listen on", PORT, opened=True)
    proposal = dream.propose(MERGE, "duplicate", PORT, TWIN)
    assert (proposal.effect["checks"], proposal.effect["used"]) == (1, 2)

    mate = add_teammate("mate")
    assert "is being measured" in mate.console.get(reverse("dream")).text
    dream.work()
    effect = Proposal.objects.get().effect
    assert (effect["checks"], effect["used"]) == (0, 1)


def test_a_prompt_that_a_shared_proposal_breaks_is_quoted_only_to_its_person(dream, api, mate):
    add_twins(api)
    log("zeppelin port", PORT, opened=True)
    proposal = dream.propose(MERGE, "duplicate", PORT, TWIN)
    query_id = str(LoggedRecall.objects.get().pk)
    broken = {"check": "", "query_id": query_id, "node_uuid": str(proposal.first.node_uuid), "should": True}
    Proposal.objects.update(effect=proposal.effect | {"breaks": [broken], "fixes": []})

    page = mate.console.get(reverse("dream")).text
    assert "Breaks 1" in page
    assert not any(text in page for text in ("zeppelin", query_id, "Would fail"))
    assert "zeppelin port" in dream.page()


def test_a_memory_that_was_made_personal_takes_its_proposals_along(dream, api):
    api.create("notes://zeppelin", SECRET)
    dream.propose(REWRITE, "disclosure", "notes://zeppelin")
    api.move("notes://zeppelin", OWN)
    assert "zeppelin" in dream.page()
    assert "zeppelin" not in add_teammate("mate").console.get(reverse("dream")).text


def test_a_member_is_proposed_no_change_that_only_an_owner_could_approve(dream, api):
    api.create(PORT, SECRET, priority=0)
    dream.page()
    mate = add_teammate("mate")
    agree(mate)
    find_theirs(dream, mate, "language", PORT)
    assert dream.run(REWRITE).calls == 0
