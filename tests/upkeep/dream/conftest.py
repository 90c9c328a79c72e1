import pytest
from django.urls import reverse

from access.acting import NOBODY, acting_as
from memories.models import Node
from memories.selectors import node_at
from memories.services import WRITABLE
from memories.uris import Uri
from tests.support.worker import catch_up
from tests.upkeep.dream.support import LEAVE, saying
from upkeep.dream.models import Proposal, Run
from upkeep.dream.runs import dream_if_due
from upkeep.findings.models import Finding


class Dream:
    """The owner at the Dream page, with a worker that runs when it is told to."""

    def __init__(self, owner, llm):
        self.owner, self.llm, self.findings = owner, llm, []

    def find(self, kind, *uris):
        node_uuid, other_uuid, *_ = [*(node_at(Uri.parse(uri)).uuid for uri in uris), None]
        self.findings.append(Finding(kind=kind, node_uuid=node_uuid, other_uuid=other_uuid))

    def run(self, answer=None):
        if answer is not None:
            self.llm.fault = saying(answer)
        self.owner.post(reverse("dream_run"))
        self.work()
        return Run.objects.latest("created_at")

    def work(self):
        catch_up()
        with acting_as(NOBODY):
            dream_if_due()

    def propose(self, answer, kind, *uris):
        self.find(kind, *uris)
        return self.run(answer).proposals.get()

    def decide(self, proposal, decision):
        return self.owner.post(reverse("dream_decide", args=[proposal.pk]), {"decision": decision}, follow=True).text

    def undo(self, run):
        address = f"{reverse('undo_session')}?session={run.session_id}"
        assert address in self.page()
        self.owner.post(address, {"seal": self.owner.get(address).context["seal"]})
        self.work()

    def page(self):
        return self.owner.get(reverse("dream")).text

    def states(self):
        return list(Proposal.objects.order_by("pk").values_list("state", flat=True))

    def library(self):
        return list(Node.objects.order_by("domain", "path").values("uuid", "domain", "path", *WRITABLE))


@pytest.fixture
def dream(api, endpoint, new_endpoint, owner, monkeypatch):
    """Each test names its findings itself, so that none depends on where a detector draws its line."""
    llm = new_endpoint(route="/v1/chat/completions", fault=saying(LEAVE))
    api.configure({"view_llm.base_url": llm.url, "view_llm.model": "m", "dream.enabled": False})
    dream = Dream(owner, llm)
    monkeypatch.setattr("upkeep.dream.runs.current_findings", lambda: dream.findings)
    monkeypatch.setattr("upkeep.dream.pages.wait_until_embedded", lambda node: catch_up())
    return dream
