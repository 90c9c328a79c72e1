import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from common.db.sql import execute
from memories.index import postings, retrieval
from memories.index.graphs import graphs_of
from memories.index.models import Posting, Space, StoredTerms, TermCount, ViewVector
from memories.index.retrieval import Scope, retrieval_query
from memories.index.retrieval_sql import Own
from memories.index.space_embedding import embed_in
from memories.index.spaces import serving_space
from memories.index.views import passages, views_by_node
from memories.models import Node
from memories.visibility import EVERYTHING
from providers.embedders.base import Role
from tests.support.api import at_once, refused
from tests.support.worker import catch_up


def assert_vectors_match_the_nodes():
    views = views_by_node(Node.objects.all())
    wanted = {(node_id, view.kind, view.digest) for node_id in views for view in views[node_id]}
    assert set(ViewVector.objects.filter(space__state="serving").values_list("node", "kind", "digest")) == wanted


def test_pending_counts_a_write_until_it_is_embedded(api, endpoint):
    api.create("notes://a", "First sentence.", disclosure="When testing")
    assert api.index()["pending"] == 1
    assert endpoint.requests == []  # no write waits for the embedder
    catch_up()
    assert api.index()["pending"] == 0
    assert set(endpoint.texts) == {"a. When testing First sentence.", "When testing", "First sentence."}


def test_unchanged_text_is_not_embedded_again(api, endpoint):
    api.create("notes://a", "Old text.", disclosure="When testing")
    catch_up()
    endpoint.requests.clear()
    api.update("notes://a", priority=3, glossary_add=["term"])
    catch_up()
    assert endpoint.texts == []
    api.update("notes://a", content="New text.")
    catch_up()
    assert set(endpoint.texts) == {"a. When testing New text.", "New text."}
    assert_vectors_match_the_nodes()


def test_the_old_text_stops_matching_at_once(api, endpoint):
    api.create("notes://1", "Kestrels nest in the tower.")
    catch_up()
    api.update("notes://1", content="Otters swim.")
    assert (api.found("kestrels nest"), api.found("otters")) == ([], ["notes://1"])


@pytest.mark.parametrize(
    "write", [lambda api: api.update("notes://1", content="Newer."), lambda api: api.node("DELETE", "notes://1")]
)
def test_a_slow_job_does_not_overwrite_a_newer_write(api, endpoint, write):
    def write_meanwhile(request):
        endpoint.fault = None
        at_once(write, [api])

    api.create("notes://1", "Older.")
    endpoint.fault = write_meanwhile
    catch_up()
    assert api.index()["pending"] == 0
    assert_vectors_match_the_nodes()


def test_rebuilding_one_node_embeds_it_again_and_leaves_no_gap(api, endpoint):
    api.create("notes://1", "Kestrels.")
    api.create("notes://2", "Otters.")
    catch_up()
    endpoint.requests.clear()
    assert api.ok("POST", "/browse/recall/rebuild", {"domain": "notes", "path": "1"}) == {"success": True, "queued": 1}
    assert api.index()["pending"] == 1
    assert_vectors_match_the_nodes()
    catch_up()
    assert (endpoint.texts, api.index()["pending"]) == (["Kestrels."], 0)
    refused(api.send("POST", "/browse/recall/rebuild", {"domain": "notes", "path": "missing"}), 404)


def test_rebuilding_everything_repairs_the_index_and_leaves_no_gap(api, endpoint):
    api.create("notes://1", "Kestrels.")
    api.create("notes://2", "Otters.")
    catch_up()
    before, counts = api.scores("kestrels"), set(TermCount.objects.values_list())
    Posting.objects.filter(term="otter").delete()
    assert api.ok("POST", "/browse/recall/rebuild")["queued"] == api.index()["pending"] == 2
    assert api.scores("kestrels") == before
    catch_up()
    catch_up()
    assert (api.index()["pending"], Space.objects.count()) == (0, 1)
    assert Posting.objects.filter(term="otter").exists()
    assert (api.scores("kestrels"), set(TermCount.objects.values_list())) == (before, counts)


def test_an_upgrade_that_changes_a_recipe_reindexes_by_itself(api, endpoint):
    api.create("notes://1", "Kestrels.")
    catch_up()
    old = serving_space()
    Space.objects.update(recipe=0)
    StoredTerms.objects.update(recipe=0)
    catch_up()
    assert serving_space() != old
    assert not postings.outdated_postings().exists()
    assert_vectors_match_the_nodes()


def test_a_generic_plan_searches_the_spaces_own_graph(api, endpoint, graphs, monkeypatch):
    monkeypatch.setattr(Scope, "own", Own.MANY)
    for number in range(20):
        api.create(f"notes://{number}", f"Note {number}.")
    catch_up()
    space = serving_space()
    sql, parameters = retrieval_query(
        {"note": 1.0},
        space,
        embed_in(space, ["note"], Role.PROMPT)[0],
        Scope(
            EVERYTHING,
        ),
    )
    for number, name in enumerate(("vector", "keys", "weights", "breadth", "person", "own_end"), start=1):
        sql = sql.replace(f"%({name})s", f"${number}").replace(f"%({name})b", f"${number}")
    connection.connection.execute("set enable_sort = off")  # so few rows would otherwise just be sorted
    plan = connection.connection.pgconn.exec_(f"explain (generic_plan) {sql}".encode())
    connection.close()
    assert parameters["keys"] == '{"note"}'
    for graph in graphs_of(space):
        assert any(graph.encode() in plan.get_value(row, 0) for row in range(plan.ntuples))


def test_a_domain_filter_does_not_starve_the_results(api, endpoint, graphs):
    for number in range(60):
        api.create(f"big://{number}", "Kestrels nest in the tower.")
    api.create("small://1", "Otters swim.")
    catch_up()
    assert api.found("kestrels nest", domain="small") == ["small://1"]


def test_a_large_domain_is_scanned_when_the_graph_search_gives_up(api, endpoint, graphs, monkeypatch):
    for number in range(150):
        api.create(f"near://{number}", f"Kestrels nest in tower {number}.")
    api.create("far://1", "Otters swim.")
    catch_up()
    monkeypatch.setattr(retrieval, "FEW_NODES", 0)
    for setting in ("enable_sort = off", "hnsw.max_scan_tuples = 1", "hnsw.ef_search = 1"):
        execute(f"set {setting}")
    found = api.found("kestrels nest", domain="far")
    connection.close()
    assert found == ["far://1"]


@given(st.lists(st.sampled_from(["word ", "句子。", ". ", "\n", "x" * 300, "好" * 150, " "]), max_size=40).map("".join))
def test_passages_cover_all_of_the_content_in_short_pieces(content):
    pieces = list(passages(content))
    assert "".join("".join(pieces).split()) == "".join(content.split())
    assert all(0 < len(piece) <= 401 for piece in pieces)
