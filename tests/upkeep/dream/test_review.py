import pytest
from django.urls import reverse

from backups.loading import all_or_nothing, replace_library
from backups.people import place_people
from memories.history import Author
from memories.models import Change
from memories.purge import purge_memory
from memories.services import Edit, update_memory
from memories.uris import Uri
from tests.backups.support import take_snapshot
from tests.upkeep.dream.support import INVOICES, MERGE, OPS, PORT, REWRITE, SPLIT, TWIN, add_broad, add_twins
from upkeep.dream.models import Proposal


def teach(uri, *examples):
    update_memory(Uri.parse(uri), Edit(examples_add=examples), Author("test"))


@pytest.fixture
def merge(api, dream):
    add_twins(api)
    return dream.propose(MERGE, "duplicate", TWIN, PORT)


def test_a_run_changes_nothing_until_it_is_approved_and_is_undone_whole(api, dream):
    add_twins(api)
    add_broad(api)
    teach(PORT, "where does the storefront answer")
    teach(TWIN, "is the storefront alive")
    teach(OPS, "when do invoices go out", "who keeps the grounds")
    dream.find("duplicate", TWIN, PORT)
    dream.find("broad", OPS)
    before, changes = dream.library(), Change.objects.count()
    run = dream.run(lambda notes: MERGE if len(notes) == 2 else SPLIT)
    assert (dream.library(), Change.objects.count()) == (before, changes)
    assert f"<ins>{MERGE['content']}</ins>" in dream.page()
    assert MERGE["reason"] in dream.page()

    for proposal in run.proposals.all():
        assert "Saved notes://" in dream.decide(proposal, "approve")
    assert {row["path"]: (row["glossary"], row["examples"]) for row in dream.library()} == {
        "api_port": (["healthz", "nginx"], ["where does the storefront answer", "is the storefront alive"]),
        "ops": (["estate"], ["who keeps the grounds"]),
        "ops/invoices": ([], ["when do invoices go out"]),
        "ops/kestrels": (["kestrels"], []),
    }
    assert (api.read(PORT)["content"], api.read(f"{OPS}/invoices")["content"]) == (MERGE["content"], INVOICES)
    assert set(Change.objects.filter(session_id=run.session_id).values_list("actor", flat=True)) == {"owner"}

    dream.undo(run)
    assert dream.library() == before
    assert dream.page().count(">Undone<") == 2
    assert dream.run().calls == 0


@pytest.mark.parametrize("only_deletes", [False, True])
def test_later_edits_change_neither_approved_nor_undone(api, dream, only_deletes):
    for uri in (PORT, TWIN):
        api.create(uri, MERGE["content"], disclosure=MERGE["matters_when"] if only_deletes else "Ports")
    proposal = dream.propose(MERGE, "duplicate", TWIN, PORT)
    dream.decide(proposal, "approve")
    dream.undo(proposal.run)
    undo = Change.objects.latest("pk")
    api.update(PORT, priority=3, glossary_add=["storefront"])
    assert ">Undone<" in dream.page()
    assert "Undo this run" not in dream.page()

    for change in (Change.objects.latest("pk"), undo):
        address = reverse("undo_change", args=[change.pk])
        dream.owner.post(address, {"seal": dream.owner.get(address).context["seal"]})
    api.update(PORT, append="Since May.")
    assert ">Approved<" in dream.page()


def test_a_rewrite_keeps_what_it_does_not_name_and_is_not_polished_again(api, dream):
    add_broad(api)
    content = api.read(OPS)["content"]
    dream.decide(dream.propose(REWRITE, "disclosure", OPS), "approve")
    node = api.read(OPS)
    assert (node["content"], node["disclosure"]) == (content, REWRITE["matters_when"])
    assert node["glossary_keywords"] == ["estate", "kestrels", "庄园"]
    dream.find("unused", OPS)
    assert dream.run().calls == 0


def test_a_merge_keeps_the_memory_with_children_and_the_higher_priority_even_at_a_full_cap(api, dream):
    add_twins(api)
    api.create(f"{TWIN}/child")
    api.update(PORT, priority=0)
    for number in range(4):
        api.create(f"notes://{number}", priority=0)
    dream.decide(dream.propose(MERGE, "duplicate", TWIN, PORT), "approve")
    assert (api.exists(PORT), api.read(TWIN)["priority"], api.exists(f"{TWIN}/child")) == (False, 0, True)


@pytest.mark.parametrize("uri", [PORT, TWIN])
def test_it_is_refused_if_a_memory_changed_since(api, dream, merge, uri):
    api.update(uri, append="Since May.")
    before = dream.library()
    assert "has changed since this was proposed" in dream.decide(merge, "approve_anyway")
    assert (dream.library(), dream.states()) == (before, ["outdated"])
    assert dream.run().calls == 1


def test_a_merge_never_deletes_a_child_that_came_since(api, dream, merge):
    api.create(f"{TWIN}/child")
    assert "now has memories under it" in dream.decide(merge, "approve")
    assert api.exists(f"{TWIN}/child")


def test_a_decision_is_made_once(api, dream, merge):
    assert "form is incomplete" in dream.decide(merge, "maybe")
    assert "Rejected" in dream.decide(merge, "reject")
    assert "no longer waits" in dream.decide(merge, "approve")
    assert "no such proposal" in dream.decide(Proposal(pk=10**30), "approve")
    assert api.exists(TWIN)


def test_only_staff_decide(dream, merge, client):
    reply = client.post(reverse("dream_decide", args=[merge.pk]), {"decision": "approve"})
    assert (reply.status_code, dream.states()) == (302, ["pending"])


def test_one_side_of_a_contradiction_is_dropped_only_knowingly(api, dream):
    api.create(PORT, "The shop API listens on port 8080.")
    api.create(TWIN, "The shop API listens on port 9090.")
    proposal = dream.propose(lambda notes: MERGE | {"content": notes[1]["content"]}, "duplicate", TWIN, PORT)
    assert "It drops these details: <code>8080</code>" in dream.page()
    assert "comes with warnings" in dream.decide(proposal, "approve")
    assert api.exists(TWIN)
    dream.decide(proposal, "approve_anyway")
    assert "9090" in api.read(PORT)["content"]


def test_it_warns_of_links_to_the_memory_that_goes(api, dream):
    add_twins(api)
    api.create("notes://index", f"See {TWIN}.")
    dream.propose(MERGE, "duplicate", TWIN, PORT)
    assert "mention the URI that this would delete" in dream.page()


@pytest.mark.parametrize("which", [0, 1])
def test_a_purge_takes_the_proposal_along(dream, merge, which):
    purge_memory(merge.sources[which].node_uuid, Author("test"))
    assert not Proposal.objects.exists()
    assert "8080" not in dream.page()


@pytest.mark.parametrize("undone", [False, True])
def test_so_does_a_purge_of_a_child_that_it_made(api, dream, merge, undone):
    add_broad(api)
    split = dream.propose(SPLIT, "broad", OPS)
    dream.decide(split, "approve")
    child = api.read(f"{OPS}/kestrels")["node_uuid"]
    if undone:
        dream.undo(split.run)
    assert "north tower" in dream.page()
    purge_memory(child, Author("test"))
    assert list(Proposal.objects.all()) == [merge]
    assert "north tower" not in dream.page()


def test_so_does_a_restore(dream, merge):
    with all_or_nothing():
        replace_library(tables := take_snapshot().tables, place_people(tables).save())
    assert not Proposal.objects.exists()


def test_the_children_stay_if_their_parent_cannot_go_back(api, dream):
    add_broad(api)
    proposal = dream.propose(SPLIT, "broad", OPS)
    dream.decide(proposal, "approve")
    assert Change.objects.get(session_id=proposal.run.session_id).operation == "split"
    api.update(OPS, append="Since May.")
    before = dream.library()
    dream.undo(proposal.run)
    assert dream.library() == before


@pytest.mark.parametrize("kind", ["broad", "disclosure"])
def test_a_sentence_that_lands_nowhere_is_shown_and_flagged(api, dream, kind):
    add_broad(api)
    content = api.read(OPS)["content"]
    api.update(OPS, append="Lock the gate.")
    proposal = dream.propose(SPLIT if kind == "broad" else REWRITE | {"content": content}, kind, OPS)
    assert "It leaves out this sentence: Lock the gate." in dream.page()
    assert dream.page().count("It leaves out") == 2  # in the proposal, and in its run
    assert "comes with warnings" in dream.decide(proposal, "approve")


def test_a_merge_keeps_the_first_likely_prompts_of_both(api, dream):
    add_twins(api)
    for uri, word in ((PORT, "one"), (TWIN, "two")):
        api.update(uri, likely_prompts=[f"{word} {number}" for number in range(5)])
    dream.decide(dream.propose(MERGE, "duplicate", TWIN, PORT), "approve")
    assert api.read(PORT)["likely_prompts"] == [f"{word} {number}" for number in range(4) for word in ("one", "two")]
