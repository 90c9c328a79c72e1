import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from access.acting import acting_as
from common.errors import Forbidden, Proposed
from memories.enriching import PROGRAM_ROOM, plan_work
from memories.history import Author, record_change
from memories.models import Change, Node
from memories.proposals.gate import MAX_STEPS
from memories.proposals.models import RuleProposal
from memories.proposals.queue import MAX_WAITING
from memories.services import Draft, Edit, create_memories, delete_memory, set_priority, update_memory, writing
from memories.splitting import split_memory
from memories.transfer.importing import import_source
from memories.transfer.sources import read_file
from memories.trial import trying_edit
from memories.undo.services import restore_version, undo
from memories.uris import Uri
from memories.visibility import EVERYTHING
from tests.memories.proposals.support import AGENT, FREEZE, PORT, SHOP, decide, everything, library, node, proposed
from tests.support.api import at_once, refused

AUTHOR = Author("test")
RULE = "Never deploy on Friday."
# Each with what the library then says: by URI, some fields, or None for a memory that is gone.
REQUESTS = {
    "create": (lambda api: api.try_create(f"{SHOP}/new", "New.", priority=0), {f"{SHOP}/new": {"priority": 0}}),
    "create boot": (lambda api: api.try_create("core://soul", "Be brief."), {"core://soul": {"content": "Be brief."}}),
    "edit": (lambda api: api.node("PUT", AGENT, {"content": "Skip them."}), {AGENT: {"content": "Skip them."}}),
    "cues": (lambda api: api.node("PUT", FREEZE, {"likely_prompts": ["ship"]}), {FREEZE: {"likely_prompts": ["ship"]}}),
    "raise": (lambda api: api.node("PUT", PORT, {"priority": 0}), {PORT: {"priority": 0}}),
    "lower": (lambda api: api.node("PUT", FREEZE, {"priority": 2}), {FREEZE: {"priority": 2}}),
    "move above": (lambda api: api.move(SHOP, "project://store"), {SHOP: None, "project://store/freeze": {}}),
    "delete above": (lambda api: api.node("DELETE", SHOP), {SHOP: None, FREEZE: None, PORT: None}),
    "term": (
        lambda api: api.send("POST", "/browse/glossary", {"keyword": "ship", "node_uuid": str(node(FREEZE).uuid)}),
        {FREEZE: {"glossary": ["deploy", "ship"]}},
    ),
}


def check_library(expected):
    now = library()
    for uri, fields in expected.items():
        assert uri not in now if fields is None else fields.items() <= now[uri].items()


@pytest.mark.parametrize("name", REQUESTS)
def test_an_agents_change_waits_once_and_is_then_applied_and_undone(team, name):
    (request, expected), before = REQUESTS[name], everything()
    proposal = proposed(request(team.member.api))
    assert proposed(request(team.member.api)) == proposal
    assert everything() == before

    assert "Approved" in decide(team.owner, proposal)
    check_library(expected)
    change = Change.everyones.latest("pk")
    assert (change.person, change.actor, change.approver) == (team.member.person, "member-laptop", "lead")
    undo(Change.objects.filter(pk=change.pk), AUTHOR)
    assert (library() == before[0]) == (name != "create boot")  # which no undo removes


def test_an_owners_token_waits_too_whatever_client_it_claims_to_be(team):
    domain, path = AGENT.split("://")
    proposed(team.owner.api.send("PUT", "/browse/node", {"append": "x"}, domain=domain, path=path, client_type="admin"))


def test_owners_in_person_and_other_writes_do_not_wait(team):
    team.owner.console.post(f"/memories/{node(FREEZE).uuid}/move", {"uri": f"{SHOP}/fridays"})
    update_memory(Uri.parse(AGENT), Edit(content="From the command line."), AUTHOR)
    team.member.api.update(PORT, priority=1)
    team.member.api.create(f"{AGENT}/notes")
    team.member.api.create("preferences://user", priority=0)
    team.member.api.update(AGENT, content="From the command line.")  # which changes nothing
    check_library({f"{SHOP}/fridays": {}, AGENT: {"content": "From the command line."}, "preferences://user": {}})
    assert not RuleProposal.objects.exists()


def test_a_person_alone_sees_none_of_it(api, owner):
    api.create(AGENT, priority=0)
    api.update(AGENT, append="More.")
    assert "Rules for everyone" not in owner.get("/upkeep/dream").text


def test_an_invalid_write_is_refused_at_once(team):
    assert "occurs 0 times" in refused(team.member.api.node("PUT", AGENT, {"old_text": "zz", "new_text": ""}), 422)
    assert "boot node" in refused(team.member.api.node("DELETE", AGENT), 409)
    assert "parent" in refused(team.member.api.try_create("project://no/rule", priority=0), 422)
    assert not RuleProposal.objects.exists()


def test_the_agent_is_told_and_can_see_that_it_still_waits(team):
    agent = team.member.api
    assert agent.tool("lore_update_node", uri=AGENT, append="Skip them.").startswith("Not saved yet.")
    assert "still wait for an owner" in agent.tool("lore_get_node", uri=AGENT)
    assert [each.api.node("GET", AGENT).json()["waiting"] for each in (team.member, team.owner)] == [1, 0]
    proposed(agent.try_create("core://soul"))
    assert "still waits" in refused(agent.node("GET", "core://soul"), 404)


def test_own_boot_memories_are_saved_beside_those_that_wait(team):
    reply = team.member.api.ok("PUT", "/browse/boot", {"nodes": {AGENT: "Skip.", "preferences://user": "Private."}})
    assert {row["uri"]: row["status"] for row in reply["results"]} == {
        AGENT: "proposed",
        "preferences://user": "created",
    }
    form = {AGENT: "Hurry.", f"initial-{AGENT}": "Run the tests.", "preferences://user": "Private too."}
    assert team.member.console.post("/setup", form | {"initial-preferences://user": "Private."}).url == "/upkeep/dream"
    check_library({AGENT: {"content": "Run the tests."}, "preferences://user": {"content": "Private too."}})
    assert [("Private" in str(each.stored_steps)) for each in RuleProposal.objects.all()] == [False, False]


def test_nothing_personal_goes_into_a_proposal(team):
    team.member.api.create("personal://mine", priority=0)
    before = everything()
    for old, new in (("personal://mine", f"{SHOP}/mine"), (FREEZE, "personal://freeze")):
        assert team.member.api.move(old, new).status_code in (403, 422)
    assert (everything(), RuleProposal.objects.count()) == (before, 0)


def test_the_queue_is_bounded_for_each_person(team):
    at_once(lambda number: team.member.api.node("PUT", AGENT, {"append": "The same."}), range(3))
    for number in range(MAX_WAITING - 1):
        proposed(team.member.api.node("PUT", AGENT, {"append": f"Rule {number}."}))
    assert "already wait" in refused(team.member.api.node("PUT", AGENT, {"append": "One more."}), 409)
    proposed(team.owner.api.node("PUT", AGENT, {"append": "One more."}))


def test_actions_of_several_writes_wait_whole(team):
    key, before = node(FREEZE).uuid, library()
    actions = [
        (
            lambda: split_memory(key, Edit(content="Freezes."), [Draft(Uri.parse(FREEZE), "friday", RULE)], AUTHOR),
            {FREEZE: {"content": "Freezes."}, f"{FREEZE}/friday": {"content": RULE}},
        ),
        (lambda: restore_version(key, 1, AUTHOR), {FREEZE: {"content": RULE}}),
        (lambda: set_priority([key, node(PORT).uuid], 1, AUTHOR), {FREEZE: {"priority": 1}, PORT: {"priority": 1}}),
        (lambda: undo(Change.objects.filter(pk=Change.objects.latest("pk").pk), AUTHOR), {FREEZE: {"priority": 0}}),
        (lambda: delete_memory(Uri.parse(SHOP), AUTHOR), {FREEZE: None}),
        (lambda: undo(Change.objects.filter(pk=Change.objects.latest("pk").pk), AUTHOR), {FREEZE: before[FREEZE]}),
    ]
    for action, expected in actions:
        unchanged = everything()
        with acting_as(team.member.person.pk), pytest.raises(Proposed):
            action()
        assert everything() == unchanged
        assert "Approved" in decide(team.owner, RuleProposal.objects.latest("pk"))
        check_library(expected)
    assert node(FREEZE).uuid == key
    undo(Change.objects.filter(pk=Change.objects.latest("pk").pk), AUTHOR)
    assert list(library()) == [AGENT]


def test_the_admin_neither_passes_the_gate_nor_claims_to(team):
    console, freeze, before = team.member.console, node(FREEZE), everything()
    form = {"address": FREEZE, "content": "Any day.", "priority": 0, "version": 1}
    assert "waits as a proposal" in console.post(f"/admin/memories/node/{freeze.pk}/change/", form).text
    bulk = {"action": "priority_2", "_selected_action": freeze.pk}
    (message,) = console.post("/admin/memories/node/", bulk, follow=True).context["messages"]
    assert "waits as a proposal" in str(message)
    assert (everything(), RuleProposal.objects.count()) == (before, 2)


def test_what_cannot_wait_is_refused_with_the_fix(team):
    create_memories([Draft(Uri.parse(SHOP)) for _ in range(MAX_STEPS)], AUTHOR)
    before = everything()
    assert "too large for a proposal" in refused(team.member.api.node("DELETE", SHOP), 403)
    with acting_as(team.member.person.pk):
        with pytest.raises(Forbidden, match="Ask an owner"), writing():  # a writer that tells the history nothing
            Node.objects.filter(pk=node(FREEZE).pk).delete()
        with pytest.raises(Forbidden, match="sync again"), writing():
            delete_memory(Uri.parse(FREEZE), AUTHOR)
            record_change(Change.Operation.SYNC, [], AUTHOR)
    assert (everything(), RuleProposal.objects.count()) == (before, 0)


def test_imports_enriching_and_previews_go_round_the_rules(team):
    note = SimpleUploadedFile("vital.md", b"---\npriority: 0\n---\nAlways sign commits.")
    with acting_as(team.member.person.pk):
        report = import_source(read_file(note.name, note), Uri.parse(SHOP))
        (batch,) = plan_work(EVERYTHING, True, PROGRAM_ROOM, ["English"]).batches
        with trying_edit(node(FREEZE), Edit(disclosure="When deploying"), 1) as tried:
            assert tried.disclosure == "When deploying"
    assert ["owner's approval" in remark.text for remark in report.remarks] == [True]
    check_library({f"{SHOP}/vital": {"priority": 2}, FREEZE: {"disclosure": ""}})
    assert node(PORT).uuid in batch.node_uuids and node(FREEZE).uuid not in batch.node_uuids
    assert not RuleProposal.objects.exists()
