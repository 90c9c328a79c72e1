import pytest

from memories.history import Author
from memories.models import Change, Node
from memories.services import Edit, update_memory
from memories.undo.services import undo
from recall.checks.models import SavedCheck
from tests.loreproject.console.test_editing import split_form
from tests.support.worker import catch_up

BIRDS, BILLS = "Kestrels nest in the north tower.", "Invoices are mailed on day 28."
PARTS = [
    {"keep": "on", "title": "birds", "content": BIRDS, "disclosure": "When kestrels nest"},
    {"keep": "on", "title": "bills", "content": BILLS, "disclosure": "When mailing invoices"},
]


@pytest.fixture
def page(api):
    node_uuid = api.create("p://a", f"{BIRDS}\n\n{BILLS}")["node_uuid"]
    return f"/memories/{node_uuid}/split"


@pytest.mark.parametrize(
    "edit", [{"append": "Gates close."}, {"content": f"{BIRDS}\r\n\r\nGates close.\r\n\r\n{BILLS}"}]
)
def test_what_an_agent_added_meanwhile_stays_in_the_parent(api, owner, page, edit):
    api.update("p://a", glossary_add=["gates"], **edit)
    form = split_form(PARTS)
    form["seen"] = owner.post(page, form).context["form"]["seen"].value()
    owner.post(page, form)
    parent = api.read("p://a")
    assert (parent["content"], parent["glossary_keywords"]) == ("Intro.\n\nGates close.", ["gates"])
    assert api.children("p://a") == ["p://a/bills", "p://a/birds"]


def test_examples_and_checks_follow_the_text_there_and_back(api, model, owner, page):
    def taught_and_checked():
        paths = dict(Node.objects.values_list("uuid", "path"))
        examples = {example: node.path for node in Node.objects.all() for example in node.examples}
        assert examples == {check.prompt: paths[check.node_uuid] for check in SavedCheck.objects.all()}
        return examples

    wanted = {"where do kestrels live": "a/birds", "when are customers billed for payment": "a/bills"}
    parent = update_memory(Node.objects.get().uuid, Edit(examples=list(wanted)), Author("test")).node
    for prompt in wanted:
        SavedCheck.objects.create(prompt=prompt, node_uuid=parent.uuid, should=True)
    catch_up()
    owner.post(page, split_form(PARTS, content="", version=2))
    assert taught_and_checked() == wanted
    assert "Split up" in owner.get("/activity").text
    for expected in (dict.fromkeys(wanted, "a"), wanted):
        undo(Change.objects.filter(pk=Change.objects.latest("pk").pk), Author("test"))
        assert taught_and_checked() == expected
