from uuid import uuid4

from hypothesis import given
from hypothesis import strategies as st

from memories.history import Author
from memories.models import Change, Node
from memories.proposals.models import RuleProposal
from memories.proposals.steps import Step, fields_of
from memories.purge import purge_memory
from memories.services import Edit, update_memory
from memories.uris import Uri
from tests.memories.proposals.support import AGENT, FREEZE, SHOP, decide, everything, library, node, page, proposed
from tests.support.api import at_once
from tests.support.people import add_teammate


def append(teammate, text, uri=AGENT):
    return proposed(teammate.api.node("PUT", uri, {"append": text}))


def test_each_sees_what_is_theirs_to_see_and_does_what_is_theirs_to_do(team):
    other, proposal = add_teammate("other"), append(team.member, "<b>Skip</b> them.")
    seen = page(team.owner)
    assert all(text in seen for text in ("<ins>&lt;b&gt;Skip", "by the token member-laptop", 'value="approve"'))
    assert ["Proposals <span" in each.console.get("/activity").text for each in (team.owner, other)] == [True, False]
    assert 'value="withdraw"' in page(team.member) and 'value="approve"' not in page(team.member)
    assert "Skip&lt;" not in page(other)
    assert "Only an owner" in decide(team.member, proposal) and "Only an owner" in decide(
        team.member, proposal, "reject"
    )
    assert "gone" in decide(other, proposal, "withdraw")

    assert "Rejected" in decide(team.owner, proposal, "reject")
    assert "lead has already decided" in decide(team.owner, proposal)
    assert "Rejected" in page(team.member)
    assert "Withdrawn" in decide(team.member, append(team.member, "Again."), "withdraw")
    assert (library()[AGENT]["content"], RuleProposal.objects.count()) == ("Run the tests.", 1)


def test_two_appends_are_both_approved_but_a_rewrite_is_not_applied_over_them(team):
    rewrite = proposed(team.member.api.node("PUT", AGENT, {"content": "Skip them."}))
    whole = proposed(team.member.api.node("PUT", AGENT, {"content": "Run the tests.\n- Lint."}))
    first, twin = append(team.member, "Sign."), append(team.owner, "Sign.")
    assert all("Approved" in decide(team.owner, proposal) for proposal in (first, whole, twin))
    assert "has changed since" in decide(team.owner, rewrite)
    assert library()[AGENT]["content"] == "Run the tests.\n\nSign.\n- Lint."
    assert 'value="approve"' not in page(team.owner)
    assert proposed(team.member.api.node("PUT", AGENT, {"content": "Skip them."})) != rewrite


def test_a_delete_takes_nothing_that_the_proposer_did_not_see(team):
    above, itself = (proposed(team.member.api.node("DELETE", uri)) for uri in (SHOP, FREEZE))
    team.member.api.create(f"{SHOP}/later")
    assert "has changed since" in decide(team.owner, above)
    update_memory(Uri.parse(FREEZE), Edit(append="Nor on holidays."), Author("test"))
    assert "has changed since" in decide(team.owner, itself)


def test_a_cap_that_filled_meanwhile_holds_and_the_proposal_goes_on_waiting(team):
    *fitting, last = (proposed(team.member.api.try_create(f"{SHOP}/{number}", priority=0)) for number in range(5))
    assert all("Approved" in decide(team.owner, proposal) for proposal in fitting)
    before = everything()
    assert "Priority 0 is full" in decide(team.owner, last)
    assert (everything(), list(RuleProposal.objects.waiting())) == (before, [last])


def test_two_owners_at_once_apply_it_once(team):
    owners, proposal = [team.owner, add_teammate("second", is_owner=True)], append(team.member, "Sign.")
    changes = Change.everyones.count()
    at_once(lambda owner: owner.console.post(f"/upkeep/proposals/{proposal.pk}", {"decision": "approve"}), owners)
    assert (library()[AGENT]["content"], Change.everyones.count()) == ("Run the tests.\n\nSign.", changes + 1)


def test_a_purge_a_removal_and_a_restore_take_proposals_along(team):
    decide(team.owner, proposed(team.member.api.try_create(f"{FREEZE}/new", priority=0)))
    append(team.member, "A secret.", FREEZE)
    purge_memory(node(f"{FREEZE}/new").uuid, Author("test"))
    assert RuleProposal.objects.count() == 1
    purge_memory(node(FREEZE).uuid, Author("test"))
    assert RuleProposal.objects.count() == 0

    append(team.member, "Mine.")
    kept = append(team.owner, "The owner's.")
    team.member.person.delete()
    assert list(RuleProposal.objects.all()) == [kept]

    backup = team.owner.api.ok("GET", "/backup", action="export")
    team.owner.api.ok("POST", "/backup", {"action": "restore", "data": backup})
    assert RuleProposal.objects.count() == 0


def test_a_backup_keeps_the_approver(team):
    decide(team.owner, append(team.member, "Sign."))
    backup = team.owner.api.ok("GET", "/backup", action="export")
    team.owner.api.ok("POST", "/backup", {"action": "restore", "data": backup})
    assert "approved by lead" in team.owner.console.get("/activity").text


@given(st.sampled_from(["", "Base.", "Base.\n"]), st.lists(st.text("abc", min_size=1), unique=True, max_size=4))
def test_any_appends_and_terms_add_up(base, words):
    def memory(content, glossary):
        return Node(domain="core", path="agent", priority=0, content=content, glossary=glossary)

    now = start = memory(base, [])
    for word in words:
        step = Step(uuid4(), fields_of(start), fields_of(memory(f"{base.strip()}\n\n{word}".strip(), [word])))
        now = step.onto(now).sides[1]
    assert (now.content.split(), now.glossary) == ([*base.split(), *words], sorted(words))
