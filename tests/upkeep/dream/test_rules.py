from django.urls import reverse

from memories.proposals.models import RuleProposal
from tests.support.people import add_teammate
from tests.upkeep.dream.support import OPS, REWRITE, add_broad
from upkeep.findings.models import FindingKind


def test_only_an_owner_approves_what_dream_proposes_for_a_rule(api, dream):
    add_broad(api)
    api.update(OPS, priority=0)
    dream.page()  # by which the account becomes the first person's
    member = add_teammate("member")
    proposal = dream.propose(REWRITE, FindingKind.DISCLOSURE, OPS)
    assert proposal.effect is not None  # the worker's trial has passed the gate

    address = reverse("dream_decide", args=[proposal.pk])
    assert "Only an owner" in member.console.post(address, {"decision": "approve_anyway"}, follow=True).text
    assert (api.read(OPS)["disclosure"], RuleProposal.objects.count()) == (None, 0)
    dream.decide(proposal, "approve_anyway")
    assert api.read(OPS)["disclosure"] == REWRITE["matters_when"]
