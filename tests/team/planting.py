"""One person's personal data, of every kind, each with a marker that nothing shared has."""

import re
from dataclasses import dataclass

from access.acting import acting_as
from access.models import Person
from analytics.models import LoggedRecall
from memories.models import Node, Revision
from recall.checks.models import SavedCheck
from recall.checks.rerun import rerun_now
from tests.support.worker import catch_up
from tests.upkeep.dream.support import MERGE, saying
from upkeep.dream.runs import dream_if_due
from upkeep.findings.services import current_findings

MARKER = re.compile("zqxjvk[a-z]+")  # a shorter start turns up by chance in CSRF tokens
KINDS = (  # that their person can see. A search is stored too, but is shown to nobody
    *("content", "title", "disclosure", "term", "likely", "glob", "boot", "earlier", "deleted", "capped", "twin"),
    *("prompt", "answer", "file", "tried", "taught", "checked", "dream"),
)
# What is shared, what is personal and what is asked are all about this, so that every ranking has all of them.
TOPIC = "Kestrels nest in the north tower until June"
SESSION, PROJECT = "a-conversation", {"repo_name": "estate", "dir_name": "estate"}
SHARED, PERSONAL = "project://estate/kestrels", "personal://kestrels"
URIS = ("preferences://user", PERSONAL, f"{PERSONAL}/zqxjvktitle", "personal://gone", "personal://", SHARED)


@dataclass
class Planted:
    uuids: list[str]
    query_id: str
    tried: str  # the address of a run on the Recall page


def plant(mate, llm):
    api = mate.api
    api.create("project://estate", "Notes on the estate.")
    api.create(SHARED, f"{TOPIC}.", disclosure="When kestrels nest", glossary=["kestrels"])
    api.create("project://estate/falcons", "Falcons hunt at dusk.", paths=["mews/**"])
    _write_memories(api)
    catch_up()
    query_id = _converse(api)
    with acting_as(mate.person.pk):
        tried = _use_the_console(mate, llm)
        uuids = Revision.objects.order_by("node_uuid").values_list("node_uuid", flat=True).distinct()
        return Planted(list(map(str, uuids)), query_id, tried)


def _write_memories(api):
    def create(uri, content, **fields):
        api.create(uri, f"{TOPIC}, {content}.", session_id=SESSION, **fields)

    create("preferences://user", "zqxjvkboot")
    create(
        PERSONAL,
        "zqxjvkearlier",
        disclosure="When kestrels nest, zqxjvkdisclosure",
        glossary=["kestrels", "zqxjvkterm"],
        likely_prompts=["where do kestrels nest, zqxjvklikely"],
        paths=["tower/**", "zqxjvkglob/**"],
    )
    api.update(PERSONAL, content=f"{TOPIC}, zqxjvkcontent. Never run `make tower`.", session_id=SESSION)
    create(f"{PERSONAL}/zqxjvktitle", "zqxjvktwin")
    create("personal://kestrel", "zqxjvktwin")
    create("personal://zqxjvkcapped", "as a rule", priority=1)
    create("personal://gone", "zqxjvkdeleted")
    assert api.node("DELETE", "personal://gone").status_code == 200


def _converse(api):
    def send(name, **fields):
        return api.event(name, project=PROJECT, session_id=SESSION, **fields)

    send("session.start")
    query_id = send("prompt.submit", prompt=f"From now on, {TOPIC}, zqxjvkprompt")["query_id"]
    send("tool.done", tool={"kind": "edit", "paths": ["mews/zqxjvkfile.py"]})
    send("prompt.submit", prompt="Whom do we invoice? zqxjvkprompt")
    for _ in range(3):  # a miss that recurs is a finding
        send("prompt.submit", prompt="Which port is it? zqxjvkprompt")
        api.ok("POST", "/browse/search", {"query": "notes on the estate zqxjvksearch"}, client_type="claudecode")
        api.ok("GET", "/browse/node", domain="project", path="estate", client_type="claudecode")
    api.tool("lore_get_node", uri=PERSONAL, session_id=SESSION, query_id=query_id)
    send("turn.end", answer="They nest there, zqxjvkanswer.")
    return query_id


def _use_the_console(mate, llm):
    console, node = mate.console, Node.objects.get(domain="personal", path="kestrels")
    tried = console.post("/recall", {"prompt": f"{TOPIC} zqxjvktried"}).url
    for action, prompt in (("teach", "birds zqxjvktaught"), ("mark", "falcons zqxjvkchecked")):
        console.post(f"/upkeep/checks/{action}?prompt={prompt}", {"node_uuid": node.uuid, "should": "true"})
    catch_up()
    rerun_now(list(SavedCheck.objects.all()))
    assert current_findings()
    Person.objects.filter(pk=mate.person.pk).update(shares_with_llm=True)
    llm.fault = saying(MERGE | {"content": f"{TOPIC}, zqxjvktwin.", "reason": "zqxjvkdream"})
    return tried


def dream(owner):
    owner.console.post("/upkeep/dream/run")
    dream_if_due()


def rows_of(person):
    """What is theirs and cannot be made again, to see that nobody else changes it."""
    return [list(model.everyones.filter(person=person).order_by("pk").values()) for model in (Node, Revision)] + [
        set(model.everyones.filter(person=person).values_list("pk")) for model in (LoggedRecall, SavedCheck)
    ]
