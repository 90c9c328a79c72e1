"""Personal memories in the index, and in all that reads it."""

import random
from importlib import import_module

import pytest
from django.db import transaction

from access.acting import FIRST_PERSON, NOBODY, acting_as
from agents.map.drawing import draw_map
from common.db.sql import execute, fetch
from common.tool_calls import COMMAND, ToolCall
from memories.history import Author
from memories.index import postings
from memories.index.graphs import drop_graphs, graphs_of, lacks_graphs
from memories.index.models import Posting, StoredTerms, TermCount, ViewVector
from memories.index.retrieval import Scope, postings_of
from memories.index.retrieval_sql import Own
from memories.index.shelves import WRITTEN
from memories.index.spaces import serving_space
from memories.index.updates import rebuild_index
from memories.models import Node
from memories.services import Draft, create_memories
from memories.twins import twins_of
from memories.uris import Uri
from memories.visibility import EVERYTHING
from recall.tools.services import leads_for
from recall.tools.watch import tool_watch
from settings_app.services import current_settings
from tests.support import worker
from tests.support.people import add_teammate

WORDS = [
    "kestrel",
    "otter",
    "ledger",
    "invoice",
    "webhook",
    "refund",
    "cluster",
    "token",
    "backup",
    "schema",
    "queue",
    "cache",
    "proxy",
    "locale",
    "部署",
    "退款",
]
ERROR = "fatal: could not read from the remote ledger"


@pytest.fixture
def other(api):
    return add_teammate("other")


def catch_up():
    with acting_as(NOBODY):
        worker.catch_up()


def sentence(rng, count):
    return " ".join(rng.sample(WORDS, count))


def notes(rng, domain, count):
    return [
        Draft(
            Uri(domain, ""),
            f"note_{number}",
            f"{sentence(rng, 6)}. Never run `make {rng.choice(WORDS[:4])}` on src/pay.py: `{ERROR} {number % 3}`.",
            f"When {sentence(rng, 2)}",
            [rng.choice(WORDS)],
            paths=["src/**"] * (number % 2),
        )
        for number in range(count)
    ]


def write(person, drafts):
    with acting_as(person):
        create_memories(drafts, Author("test"))
    catch_up()


def all_that_is_read(api, prompts):
    call = ToolCall(COMMAND, "make otter", ["src/pay.py"], failed=True, lines=[ERROR])
    return {
        "recall": [api.recall(prompt)["candidates"] for prompt in prompts],
        "search": [api.search(prompt, domain=domain) for prompt in prompts[:2] for domain in ("", "personal", "notes")],
        "leads": [(lead.uri, lead.log_odds, lead.cues) for lead in leads_for(call, EVERYTHING)],
        "watch": tool_watch(EVERYTHING, current_settings()),
        "twins": [[twin.node_id for twin in twins_of(node, EVERYTHING)] for node in Node.objects.order_by("pk")[:8]],
        "map": draw_map(EVERYTHING, 4000, {}),
    }


@pytest.mark.parametrize(("seed", "walks"), [(1, False), (2, False), (3, True)])
def test_other_peoples_memories_change_nothing_that_a_person_reads(
    api, endpoint, other, graphs, monkeypatch, seed, walks
):
    if walks:  # as for a person with hundreds of their own
        monkeypatch.setattr(Scope, "own", Own.MANY)
    rng = random.Random(seed)
    own = notes(rng, "personal", 6)
    write(FIRST_PERSON, own + notes(rng, "notes", 24))
    prompts = [own[0].content, f"it says {ERROR} 0", "zeppelin", *(sentence(rng, 3) for _ in range(3))]
    alone = all_that_is_read(api, prompts)
    assert "personal://note_0" in [candidate["uri"] for candidate in alone["recall"][0]]
    assert all(alone[part] for part in ("leads", "search", "twins"))

    twins = [
        Draft(
            Uri("personal", "note_0"), f"twin_{n}", f"{own[0].content} Avoid `zeppelin {n}x`.", paths=[f"secret{n}/*"]
        )
        for n in range(50)
    ]
    write(other.person.pk, notes(rng, "personal", 10) + twins + notes(rng, "preferences", 3))
    assert all_that_is_read(api, prompts) == alone
    execute("set enable_hashagg = off")  # as PostgreSQL may decide when the tables grow, and then adds in another order
    execute("discard plans")
    assert all_that_is_read(api, prompts) == alone
    assert other.api.found("zeppelin")[0].startswith("personal://note_0/twin_")


def test_a_persons_own_and_shared_memories_rank_as_one_library(api, endpoint):
    def read():
        scores = [{uri.split("://")[1]: score for uri, score in api.scores(prompt).items()} for prompt in prompts]
        return scores, postings_of(WORDS, Scope(EVERYTHING, candidates=5))

    rng = random.Random(4)
    write(FIRST_PERSON, notes(rng, "notes", 40))
    prompts = [sentence(rng, 3) for _ in range(4)]
    as_shared = read()
    for number in range(0, 40, 5):
        assert api.move(f"notes://note_{number}", f"personal://note_{number}").status_code == 200
    assert read() == as_shared


def test_a_move_shares_or_hides_a_memory_at_once(api, endpoint, other):
    api.create("notes://birds", "Kestrels nest in the tower.")
    catch_up()
    api.move("notes://birds", "personal://birds")
    assert (api.found("kestrels"), other.api.found("kestrels")) == (["personal://birds"], [])
    api.move("personal://birds", "notes://birds")
    assert other.api.found("kestrels") == ["notes://birds"]
    catch_up()  # in a team it is a new memory
    assert set(ViewVector.objects.values_list("person", flat=True)) == {None}
    assert other.api.search("kestrels") == api.search("kestrels") != []


def test_a_rebuild_takes_in_everyones(api, endpoint, other):
    other.api.create("personal://birds", "Kestrels nest in the tower.")
    catch_up()
    old = serving_space()
    assert rebuild_index() == 1
    catch_up()
    assert set(ViewVector.objects.filter(space=serving_space()).values_list("person", flat=True)) == {other.person.pk}
    assert serving_space() != old


@pytest.mark.parametrize("status", [400, 503])
def test_a_failure_tells_nobody_else_of_the_memory(api, endpoint, other, status):
    endpoint.fault = lambda request: "zeppelin" in str(request.body) and (status, {"error": request.body["input"]})
    other.api.create("personal://zeppelin", "A zeppelin.")
    catch_up()
    assert api.index()["pending"] == 1
    assert "zeppelin" not in str(api.index())
    assert ("zeppelin" in str(other.api.index())) == (status == 400)


def test_an_upgrade_gives_the_index_that_writing_would(api, endpoint, graphs, monkeypatch):
    def index():
        vectors = ViewVector.objects.values_list("pk", "person")
        return [set(vectors), *(set(model.objects.values_list()) for model in (Posting, StoredTerms, TermCount))]

    rng = random.Random(5)
    with monkeypatch.context() as before_people:
        before_people.setattr(postings, "shelf_of", lambda node: WRITTEN)
        write(FIRST_PERSON, notes(rng, "personal", 3) + notes(rng, "notes", 3))
    space = serving_space()
    drop_graphs(space)
    ViewVector.objects.update(person=None)
    execute(f"create index view_vector_space_{space.pk} on memories_viewvector (id)")

    with transaction.atomic():
        for statement in import_module("memories.migrations.0012_personal_index").TO_THEIR_ENDS:
            execute(statement)
    upgraded = index()
    assert lacks_graphs(space)
    for node in Node.objects.all():
        api.update(str(node.uri), priority=3)
    catch_up()
    assert index() == upgraded
    graphs = fetch("select indexname::text from pg_indexes where starts_with(indexname, 'view_vector_space_')")
    assert {name for (name,) in graphs} == set(graphs_of(space))
