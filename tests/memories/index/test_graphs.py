import pytest

from memories.index import indexer
from memories.index.models import ViewVector
from memories.index.spaces import serving_space
from memories.index.updates import rebuild_index
from tests.support.worker import catch_up


@pytest.fixture
def builds(api, endpoint, monkeypatch):
    """The state of each space when it got its graphs, and how many vectors it had. A memory here has two."""
    catch_up()
    dimension, built, create_graphs = serving_space().dimension, [], indexer.create_graphs

    def recording(space, dimension):
        built.append((space.state, ViewVector.objects.filter(space=space).count()))
        create_graphs(space, dimension)

    monkeypatch.setattr(indexer, "create_graphs", recording)
    monkeypatch.setattr(indexer, "BATCH_NODES", 4)
    monkeypatch.setattr("memories.index.graphs.ALWAYS_SCANNED", 6 * dimension)
    monkeypatch.setattr("memories.index.graphs.SCANNED_DURING_BACKLOG", 20 * dimension)
    return built


def write(api, numbers):
    for number in numbers:
        api.create(f"notes://note_{number}", f"Kestrels nest in tower {number}.")
    catch_up()


def test_a_small_library_is_scanned_until_it_outgrows_that(api, builds):
    write(api, range(3))
    assert (builds, serving_space().has_graph, len(api.found("kestrels"))) == ([], False, 3)
    write(api, [3])
    assert (builds, serving_space().has_graph, len(api.found("kestrels"))) == ([("serving", 8)], True, 4)


def test_a_backlog_is_embedded_first(api, builds):
    write(api, range(9))
    assert builds == [("serving", 18)]


def test_a_long_backlog_does_not_leave_recall_scanning_ever_more(api, builds):
    write(api, range(17))
    assert builds == [("serving", 24)]


def test_a_rebuilt_space_gets_its_graphs_when_it_is_full_and_before_it_serves(api, builds):
    write(api, range(17))
    rebuild_index()
    catch_up()
    assert (builds[1:], serving_space().has_graph) == ([("filling", 34)], True)
