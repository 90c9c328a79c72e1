from memories.models import Change, Node, Revision
from memories.proposals.models import RuleProposal
from memories.proposals.steps import fields_of

AGENT, SHOP, FREEZE, PORT = "core://agent", "project://shop", "project://shop/freeze", "project://shop/port"


def library():
    return {str(node.uri): fields_of(node) for node in Node.everyones.all()}


def everything():
    return library(), Change.everyones.count(), Revision.everyones.count()


def node(uri):
    return next(node for node in Node.everyones.all() if str(node.uri) == uri)


def proposed(reply):
    assert (reply.status_code, reply.json().get("code")) == (409, "awaiting_approval"), reply.content
    return RuleProposal.objects.latest("pk")


def decide(teammate, proposal, decision="approve"):
    reply = teammate.console.post(f"/upkeep/proposals/{proposal.pk}", {"decision": decision}, follow=True)
    return " ".join(map(str, reply.context["messages"]))


def page(teammate):
    return teammate.console.get("/upkeep/dream").text
